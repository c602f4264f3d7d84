#include "pipeline/windows/query_engine.hpp"

namespace tidemark {
namespace {

// The two clocks are read one after the other, so a smaller difference is not a step.
constexpr Duration smallest_step = 1s;
constexpr Duration largest_harmless_step = 1min;

}  // namespace

void QueryEngine::advance_clock(const Clock& clock) {
  if (!clock.started()) return;
  note_clock_step(clock);
  // A shared watermark moves with the clock, so its panes and the timers' take turns in time.
  const Time wall_at_zero = clock.wall - clock.elapsed;
  while (state_.fleet) {
    const Duration moment = std::min(next_shared_move(wall_at_zero), state_.fleet->next_lapse());
    if (moment >= clock.elapsed) break;
    step_to({wall_at_zero + moment, moment});
  }
  step_to(clock);
}

void QueryEngine::note_clock_step(const Clock& clock) {
  const Time wall_at_zero = clock.wall - clock.elapsed;
  if (std::chrono::abs(wall_at_zero - state_.wall_at_zero) <= smallest_step) return;
  const Duration step_back = std::exchange(state_.wall_at_zero, wall_at_zero) - wall_at_zero;
  if (step_back > std::max(state_.query.max_lateness, largest_harmless_step)) {
    state_.clock = clock;
    restart_groups_ahead();
  }
  // Any idle pane may now be due.
  state_.table.for_each([&](Group& group) { state_.timers.fire_by(group, state_.clock.elapsed); });
}

// A device that takes its time from this host followed the clock while it was ahead, and all that
// it sends now would be late. It starts afresh in a generation of its own, which adds to the old
// one.
void QueryEngine::restart_groups_ahead() {
  const Clock& clock = state_.clock;
  for (Group* group : state_.table.all()) {
    const bool is_ahead = state_.fleet ||
                          group->watermark.time - clock.wall > state_.query.max_lateness ||
                          group->floor > clock.wall;
    if (!is_ahead) continue;
    state_.table.take(*group);
    evictor_.release(*group);
    group->watermark = {};
    group->latest_end = group->floor = long_ago;
    if (group->slices) *group->slices = {};
    group->generation = derive_generation(group->generation, hash_of(bytes_of(clock)));
    state_.table.shelve(*group);
  }
  if (state_.fleet) state_.fleet->reset();
  // No floor covers the windows that were sent while the clock was ahead, so any device that is
  // not known, now or later, needs a new generation too. Every shard derives the same one.
  state_.floor = long_ago;
  state_.start_newcomers_afresh();
}

void QueryEngine::step_to(const Clock& clock) {
  state_.clock = clock;
  if (state_.fleet) {
    fire_timers(clock.elapsed - 1ms);
    state_.fleet->move_to(clock);
    pass_shared_watermark();
  }
  fire_timers(clock.elapsed);
}

// Retractions and alerts remember each pane, and every group's panes may fall due at once.
void QueryEngine::change_shelved(Group& group, const auto& change) {
  state_.table.change_in_place(group, [&] {
    const std::uint64_t bytes_before = group.accounted_bytes;
    change();
    if (group.accounted_bytes > bytes_before && state_.is_overfull() && !evictor_.shed(group)) {
      evictor_.release(group);
      ++state_.counts.evictions;
    }
    tidy(group);
  });
}

void QueryEngine::pass_shared_watermark() {
  const Watermark next = state_.shared_watermark();
  due_.clear();
  state_.passing.take_due(next.time.time_since_epoch(), due_);
  state_.expiring.take_due(next.expired_through.time_since_epoch(), due_);
  put_in_fixed_order(due_);
  for (Group* group : due_) {
    change_shelved(*group, [&] { triggers_.move_watermark(*group, next); });
    if (!is_spent(*group)) continue;
    state_.table.take(*group);
    evictor_.erase(*group);
  }
}

// When the shared watermark may next pass a window, or expire one.
Duration QueryEngine::next_shared_move(Time wall_at_zero) const {
  const Time target{
      std::min(state_.passing.next_due(), state_.expiring.next_due() + state_.query.max_lateness)};
  if (target >= never) return forever;
  return std::max(state_.clock.elapsed, state_.fleet->may_reach(target, wall_at_zero));
}

Duration QueryEngine::next_timer() const {
  const Duration timer = state_.timers.next_due();
  return state_.fleet ? std::min(timer, next_shared_move(state_.clock.wall - state_.clock.elapsed))
                      : timer;
}

void QueryEngine::fire_timers(Duration now) {
  while (state_.timers.next_due() <= now) {
    due_.clear();
    state_.timers.take_due(now, due_);
    put_in_fixed_order(due_);
    for (Group* group : due_) fire_timer(*group, now);
  }
}

void QueryEngine::fire_timer(Group& group, Duration now) {
  const Duration ends_at = forget_at(group);
  const bool has_indexes = state_.query.kind == WindowKind::count;
  change_shelved(group, [&] {
    if (state_.fleet) group.watermark = state_.shared_watermark();
    if (Watermark next = group.watermark; next.pause_ends <= std::min(now, ends_at)) {
      next.end_pause(state_.query);
      triggers_.move_watermark(group, next);
    }
    triggers_.send_due(group, std::min(now, ends_at));
    if (has_indexes && ends_at <= now) {
      for (Series& series : group.series) sender_.finish_count_window(group, series, Timing::flush);
      group.dormant = true;
      group.watermark.pause_ends = forever;
    }
  });
  if (ends_at <= now && !has_indexes) {
    state_.table.take(group);
    evictor_.forget(group);
  } else {
    state_.timers.fire_by(group, std::min(group.watermark.pause_ends, forget_at(group)));
  }
}

// The elapsed time from which anything for the group's windows would be too old. Forgetting cannot
// be undone, so the wall clock of now and that of the last upload must agree.
Duration QueryEngine::forget_at(const Group& group) const {
  if (state_.max_offline == forever || group.dormant) return forever;
  if (!state_.clock.started()) return group.forget_at;
  const Time latest =
      state_.fleet ? group.latest_end : std::max(group.latest_end, group.watermark.time);
  return std::max(group.forget_at, latest + state_.max_offline - state_.wall_at_zero);
}

}  // namespace tidemark
