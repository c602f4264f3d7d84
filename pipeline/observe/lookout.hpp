#pragma once

#include "pipeline/observe/device_views.hpp"
#include "pipeline/observe/sampler.hpp"
#include "pipeline/observe/set_aside_notes.hpp"

namespace tidemark {

// Notes what passes through one lane, and answers questions on the lane's thread. Nothing here is
// stored, and no result depends on it.
class Lookout {
 public:
  // One device's events in one upload, or in several that came together.
  struct Run {
    HashedText device;
    std::span<const Event> events;
    const UploadTimes& accepted;
  };

  Lookout(const Rules& rules, const Clock& clock);
  void add_query(const QueryState& state) { queries_.push_back(&state); }

  void note(std::string_view device, const SideRecord& record) {
    note_of_run_ = &notes_.add(device, record);
  }
  void note(const Pane& pane) {
    if (!watches_.empty()) [[unlikely]]
      note_watched(pane);
  }
  [[nodiscard]] bool run_has_set_aside() const { return note_of_run_ != nullptr; }
  void end_run(const Run& run) {
    const Fate fate = run_has_set_aside()    ? fate_of(note_of_run_->reason)
                      : run.accepted.empty() ? Fate::duplicate
                                             : Fate::counted;
    const std::size_t band = Sampler::band_of(fate, run.accepted, clock_.wall);
    if (run_has_set_aside() || !watches_.empty() ||
        sampler_.wants(band, run.device.hash, clock_.elapsed)) [[unlikely]]
      look_closer(run, fate, band);
  }

  [[nodiscard]] Sightings device(std::string_view id, const Clock& now) const;
  // Begins or prolongs the watch on a device, unless `watched` is empty.
  Sightings activity(const std::string& watched, Time since, const Clock& now);
  [[nodiscard]] Sightings search(std::string_view part) const;

 private:
  struct Watch {
    std::string device;
    Duration ends;  // Elapsed time.
    Latest<Sample> samples;
    Latest<PaneSighting> panes;
  };

  void look_closer(const Run& run, Fate fate, std::size_t band);
  void note_watched(const Pane& pane);
  Watch* find_watch(std::string_view device);
  Watch& watch(const std::string& device, const Clock& now);
  [[nodiscard]] Time watermark_after(const Run& run) const;
  [[nodiscard]] const QueryState* leading_query() const;

  const Clock& clock_;
  const std::size_t leading_place_;  // Of the query whose watermarks are shown.
  std::vector<const QueryState*> queries_;
  Sampler sampler_;
  SetAsideNotes notes_;
  SetAsideNote* note_of_run_ = nullptr;
  Laggards laggards_;
  const std::size_t most_searched_;
  std::vector<Watch> watches_;
};

}  // namespace tidemark
