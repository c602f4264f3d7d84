#pragma once

#include "pipeline/windows/pane_sender.hpp"

namespace tidemark {

// Puts readings into the windows of a taken group, singly or as the totals of one slice. The
// group's watermark stands as it did before the upload.
class Counter {
 public:
  // A window whose pane may be due when the upload ends.
  struct Change {
    Group* group;
    std::size_t series;  // Its position.
    Time end;
  };
  // May release windows of any group, but moves no series of a taken one.
  using MakeRoom = std::function<bool(Group&)>;

  Counter(QueryState& state, PaneSender& sender, MakeRoom make_room)
      : state_(state), sender_(sender), make_room_(std::move(make_room)) {}

  // Returns why it does not count in all of its windows, if so.
  Reason add(Group& group, const HashedText& key, const Reading& reading) {
    const Recent& recent = recent_[key.hash % recent_.size()];
    if (recent.layout != state_.table.layout || recent.group != &group ||
        reading.time < recent.slice.start || reading.time >= recent.slice.end ||
        !same_text(recent.key, key.text)) {
      return find_and_add(group, key, reading);
    }
    recent.totals->add(reading);
    return Reason::none;
  }
  Reason add(Group& group, const HashedText& key, Time time, const Totals& totals);

  std::vector<Change> changes;

 private:
  // Where a series' last reading went, if more in that slice need only be added to the totals.
  struct Recent {
    std::uint64_t layout = 0;
    const Group* group = nullptr;
    std::string_view key;
    Bounds slice;
    Totals* totals = nullptr;
  };

  Reason find_and_add(Group& group, const HashedText& key, const Reading& reading);
  Reason add_to_grid(Group& group, const HashedText& key, Time time, const auto& more);
  Reason add_to_earlier_windows(Group& group, const HashedText& key, Time first_end, Time through,
                                const auto& more);
  Reason add_to_session(Group& group, const HashedText& key, const Reading& reading);
  Reason add_to_count(Group& group, const HashedText& key, const Reading& reading);

  void add_to_window(Group& group, Series& series, Time end, Window& window, const auto& more);
  void note_change(Group& group, const Series& series, Time end, Window& window);
  bool has_room(Group& group, const SeriesTable& table, const Series* series,
                const HashedText& key);
  Window& join_sessions(Group& group, Series& series, Time first_end, Time second_end);

  QueryState& state_;
  PaneSender& sender_;
  const MakeRoom make_room_;
  const bool has_sketches_ = state_.plan.aggregates.depth() == Depth::quantiles ||
                             !state_.plan.aggregates.distinct_fields().empty();
  std::array<Recent, 64> recent_{};
};

}  // namespace tidemark
