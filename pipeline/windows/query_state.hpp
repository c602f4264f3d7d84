#pragma once

#include <cmath>

#include "pipeline/observe/stats.hpp"
#include "pipeline/query/plan.hpp"
#include "pipeline/query/rules.hpp"
#include "pipeline/query/window_grid.hpp"
#include "pipeline/windows/fleet_watermark.hpp"
#include "pipeline/windows/group_table.hpp"
#include "pipeline/windows/timer_queue.hpp"

namespace tidemark {

// What the parts of one query's engine work on together.
struct QueryState {
  QueryState(const Rules& rules, std::uint32_t place, ResultSink& sink);

  // Where a pane that is not `on_time` stands. `due` is elapsed time.
  struct Trigger {
    Duration due;
    Timing timing;
  };

  // For a window whose first unreported change came at `changed_at`.
  [[nodiscard]] Trigger next_trigger(const Group& group, Time end, Duration changed_at) const {
    if (group.watermark.has_passed(end)) return {changed_at + query.late_delay, Timing::late};
    const Duration early = changed_at + query.early;
    const Duration idle = idle_due(end, changed_at);
    return early <= idle ? Trigger{early, Timing::early} : Trigger{idle, Timing::idle};
  }
  [[nodiscard]] Duration idle_due(Time end, Duration changed_at) const {
    return end >= never ? forever : std::max(end - wall_at_zero, changed_at) + query.idle;
  }

  // Keeps a taken group's bounds on its windows true.
  static void note_end(Group& group, Time end) {
    if (end >= never) return;
    group.first_end = std::min(group.first_end, end);
    group.latest_end = std::max(group.latest_end, end);
    if (!group.watermark.has_passed(end)) group.next_end = std::min(group.next_end, end);
  }
  Window& open_window(Group& group, Series& series, Time end, Window window = {}) {
    note_end(group, end);
    return table.add_window(group, series, end, std::move(window));
  }

  [[nodiscard]] bool has_room(const Group& group) const { return !is_full() && !is_capped(group); }
  [[nodiscard]] bool is_full() const { return used_bytes() >= budget_bytes + borrowed_bytes; }
  [[nodiscard]] bool is_overfull() const {
    return used_bytes() / 9 * 8 >= budget_bytes + borrowed_bytes;
  }
  // One device may not take the room of the others.
  [[nodiscard]] bool is_capped(const Group& group) const;
  [[nodiscard]] std::uint64_t used_bytes() const {
    return table.size_bytes() + (fleet ? fleet->size_bytes() : 0);
  }

  [[nodiscard]] WindowId identify(const Group& group, const Series& series, Time end,
                                  const Window& window) const;
  [[nodiscard]] double completeness(Time end) const {
    return fleet && query.is_fleet() && end < never ? fleet->completeness(end) : NAN;
  }

  [[nodiscard]] Watermark shared_watermark() const {
    // With no clock nothing is too old, and `auto` lateness lasts until it is.
    const bool never_expires = !clock.started() && query.max_lateness == max_offline;
    return {fleet->time, never_expires ? long_ago : fleet->time - query.max_lateness};
  }

  [[nodiscard]] std::uint32_t generation_of_newcomers() const {
    return fresh_starts == 0 ? generation : derive_generation(generation, fresh_starts);
  }
  // For when no floor can keep an unknown group from starting a sent window again. What it gives is
  // above the count of any shard before now.
  void start_newcomers_afresh() {
    constexpr int room_for_repeats = 16;
    fresh_starts =
        std::max<std::uint64_t>(fresh_starts + 1, clock.elapsed.count() << room_for_repeats);
  }
  [[nodiscard]] bool has_lost_state(const Group& group) const {
    return state_was_lost &&
           (group.generation == generation || group.generation == generation_of_newcomers());
  }

  const Query query;

  const std::uint32_t place;  // Among the queries.
  const Plan plan;
  const std::uint32_t generation;
  const Duration max_offline;
  const std::uint64_t budget_bytes;
  std::uint64_t borrowed_bytes = 0;  // Of the room that ids and other queries do not use.
  ResultSink& sink;

  WindowGrid grid;
  GroupTable table;
  TimerQueue<&Group::timer> timers;  // In elapsed time. They may be early.
  Time floor = long_ago;             // The floor of every group that is not known.
  std::uint64_t fresh_starts = 0;
  bool state_was_lost = false;

  // For a fleet query, and for --time arrival. A group's own watermark is then a copy, brought up
  // to date when the group is used, and the groups wait in order of `next_end` and of `first_end`.
  std::unique_ptr<FleetWatermark> fleet;
  TimerQueue<&Group::passing> passing;
  TimerQueue<&Group::expiring> expiring;

  // Only for operators, and not stored.
  struct Counts {
    PaneCounts panes{};
    std::uint64_t readings_in_holes = 0;
    std::uint64_t evictions = 0;
  } counts;

  Clock clock;
  Time wall_at_zero = long_ago;  // Wall time minus elapsed time. It moves when the clock steps.
};

}  // namespace tidemark
