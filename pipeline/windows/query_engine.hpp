#pragma once

#include "pipeline/windows/counter.hpp"
#include "pipeline/windows/evictor.hpp"

namespace tidemark {

// Takes one query through the steps of each upload, for the groups of one thread. It reads no clock
// and does no I/O: what it puts into its sink follows from its state and its input alone.
class QueryEngine {
 public:
  QueryEngine(const Rules& rules, std::uint32_t place, ResultSink& sink)
      : state_(rules, place, sink) {}

  // Step 1: fires the timers that are due.
  void advance_clock(const Clock& clock);

  // Step 2. The group stays in place until the upload ends. Null if there is no room for it.
  Group* enter(const HashedText& id) {
    Group* const last = entered_.empty() ? nullptr : entered_.back().group;
    return last != nullptr && last->hash == id.hash && same_text(last->id, id.text)
               ? last
               : find_and_enter(id);
  }
  [[nodiscard]] bool is_in_upload() const { return !entered_.empty(); }
  Counter& counter() { return counter_; }
  void hear(Group& device, const UploadTimes& times) {
    entered_[device.upload_slot].times.merge(times);
  }
  void hear_fleet(HashedText device, const UploadTimes& times);
  // For --time arrival. The watermark never goes back, though the clock may by a little.
  [[nodiscard]] Time arrival() const { return state_.fleet->time; }

  // Step 3: watermarks advance, and panes go out.
  void finish_upload() {
    if (!entered_.empty() || fleet_was_heard_) send_panes_of_upload();
  }
  // The same, where the same device's next upload follows at the same time, as on TCP. If nothing
  // is due the device stays entered, and the rest is left to the end of that upload.
  void finish_upload_before_next_of_device() {
    if (entered_.size() != 1 || state_.fleet || !counter_.changes.empty()) return finish_upload();
    Group& group = *entered_.front().group;
    UploadTimes& times = entered_.front().times;
    Watermark next = group.watermark;
    next.advance(times, false, state_.query, state_.clock.elapsed);
    if (group.heard_once() || group.has_window_passed_by(next) || group.has_window_expired_by(next))
      return finish_upload();
    group.watermark = next;
    times = {};
  }

  // Sets how much memory it may use, which is at least its budget.
  void allow(std::uint64_t bytes) {
    state_.borrowed_bytes = bytes - std::min(bytes, state_.budget_bytes);
    if (entered_.empty() && state_.is_overfull()) evictor_.make_room(nullptr);
  }

  // The end of input: the watermark passes every window.
  void close_windows();
  // The query changes: sends what is unreported, and drops all.
  void flush_windows();

  // After the last part. `incomplete` says that some groups' state was lost.
  void finish_loading(const Clock& clock, bool incomplete);

  // Elapsed time.
  [[nodiscard]] Duration next_timer() const;
  // The time before which nothing of the device counts any more.
  [[nodiscard]] Time closed_before(HashedText device) const;
  [[nodiscard]] QueryState& state() { return state_; }
  [[nodiscard]] const QueryState& state() const { return state_; }

 private:
  struct Entered {
    Group* group;
    UploadTimes times;
    Watermark next;
  };

  // Uploads: query_engine.cpp.
  Group* find_and_enter(const HashedText& id);
  void send_panes_of_upload();
  void send_change(const Counter::Change& change);
  void tidy(Group& group);
  [[nodiscard]] bool is_spent(const Group& group) const;

  // Time passing: query_timers.cpp.
  void note_clock_step(const Clock& clock);
  void restart_groups_ahead();
  void step_to(const Clock& clock);
  void change_shelved(Group& group, const auto& change);
  void pass_shared_watermark();
  [[nodiscard]] Duration next_shared_move(Time wall_at_zero) const;
  void fire_timers(Duration now);
  void fire_timer(Group& group, Duration now);
  [[nodiscard]] Duration forget_at(const Group& group) const;

  QueryState state_;
  PaneSender sender_{state_};
  Triggers triggers_{state_, sender_};
  Evictor evictor_{state_, triggers_};
  Counter counter_{state_, sender_, [this](Group& group) { return evictor_.make_room(&group); }};

  std::vector<Entered> entered_;
  bool fleet_was_heard_ = false;
  std::vector<Group*> due_;
};

}  // namespace tidemark
