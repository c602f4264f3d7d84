#include "pipeline/windows/triggers.hpp"

#include "pipeline/windows/slices.hpp"

namespace tidemark {

void Triggers::move_watermark(Group& group, const Watermark& next) {
  const bool passes = group.has_window_passed_by(next);
  if (passes) {
    for (Series& series : group.series) {
      series.windows.for_each(group.watermark.time, next.time, [&](Time end, Window& window) {
        sender_.send(group, series, end, window, Timing::on_time);
      });
    }
  }
  if (passes && group.slices) {
    build_from_slices(state_, group, next.time, [&](Series& series, Time end, Window& window) {
      sender_.send(group, series, end, window, Timing::on_time);
      if (next.has_expired(end)) {
        state_.table.remove_window(group, series, end);
      } else if (!state_.has_room(group)) {
        release_built(group, series, end);
      }
    });
  }
  group.watermark = next;

  const bool expires = group.has_window_expired_by(next);
  if (expires) {
    if (state_.query.late_delay > 0ms) send_unreported(group, next.expired_through, Timing::late);
    state_.table.remove_through(group, group.series, next.expired_through);
  }
  if (passes && state_.query.kind == WindowKind::grid)
    state_.table.settle_through(group, next.time);
  if (passes || expires) measure(group);
}

void Triggers::send_due(Group& group, Duration now) {
  if (group.slices) {
    const Time due_through = find_idle_slices(state_, group, now).due_through;
    build_from_slices(state_, group, due_through, [&](Series& series, Time end, Window& window) {
      group.unreported_from = std::min(group.unreported_from, end);
      if (state_.has_room(group)) return;
      sender_.send(group, series, end, window, Timing::flush);
      release_built(group, series, end);
    });
    if (due_through != long_ago) measure(group);
    state_.timers.fire_by(group, find_idle_slices(state_, group, now).next_due);
  }

  const Time from = std::exchange(group.unreported_from, never) - 1ms;
  for (Series& series : group.series) {
    series.windows.for_each(from, beyond_all, [&](Time end, Window& window) {
      QueryState::Trigger trigger{forever, Timing::idle};
      if (window.has_unreported_changes()) {
        trigger = state_.next_trigger(group, end, window.changed_at);
      } else if (window.history && window.history->untested_since != forever) {
        trigger.due = state_.idle_due(end, window.history->untested_since);
      } else {
        return;
      }
      if (trigger.due <= now) return sender_.send(group, series, end, window, trigger.timing);
      state_.timers.fire_by(group, trigger.due);
      group.unreported_from = std::min(group.unreported_from, end);
    });
  }
}

void Triggers::flush(Group& group, Time through) {
  send_unreported(group, through, Timing::flush);
  if (group.slices) {
    build_from_slices(state_, group, through, [&](Series& series, Time end, Window& window) {
      sender_.send(group, series, end, window, Timing::flush);
      release_built(group, series, end);
    });
  }
  state_.table.remove_through(group, group.series, through);
  group.floor = std::max(group.floor, std::min(through, group.latest_end));
  measure(group);
}

void Triggers::measure(Group& group) {
  ++state_.table.layout;
  group.first_end = never;
  group.next_end = group.slices ? next_window_in_slices(state_, group) : never;
  for (Series& series : group.series) {
    group.first_end = std::min(group.first_end, series.windows.first_end());
    group.next_end = std::min(group.next_end, series.windows.first_after(group.watermark.time).end);
  }
  if (!state_.fleet) return;
  state_.passing.set(group, group.next_end.time_since_epoch());
  state_.expiring.set(group, group.first_end.time_since_epoch());
}

void Triggers::send_unreported(Group& group, Time through, Timing timing) {
  for (Series& series : group.series) {
    series.windows.for_each(long_ago, through, [&](Time end, Window& window) {
      if (window.has_unreported_changes()) sender_.send(group, series, end, window, timing);
    });
  }
}

// One sparse slice can make thousands of windows, which memory may not hold.
void Triggers::release_built(Group& group, Series& series, Time end) {
  state_.table.remove_window(group, series, end);
  group.floor = std::max(group.floor, end);
  ++state_.counts.evictions;
}

}  // namespace tidemark
