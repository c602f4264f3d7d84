#include "pipeline/windows/slices.hpp"

namespace tidemark {
namespace {

// The first window that ends after `time` and holds a slice.
Bounds next_window(const WindowGrid& grid, Timeline& slices, Time time) {
  if (slices.empty() || time >= never) return {never, never};
  const Bounds next = grid.window_after(std::max(time, slices.first_end() - 1ms));
  const Time slice_end = slices.first_after(next.start).end;
  if (slice_end == never) return {never, never};
  return slice_end <= next.end ? next : grid.window_after(slice_end - 1ms);
}

}  // namespace

Time next_window_in_slices(const QueryState& state, Group& group) {
  Time end = never;
  for (Series& slices : group.slices->series) {
    end = std::min(end, next_window(state.grid, slices.windows, group.built_through()).end);
  }
  return end;
}

void build_from_slices(QueryState& state, Group& group, Time through,
                       const std::function<void(Series&, Time end, Window&)>& on_built) {
  const Time from = group.built_through();
  if (through <= from) return;
  for (Series& slices : group.slices->series) {
    const auto key = HashedText::of(state.table.names().text(slices.key));
    for (Bounds bounds = next_window(state.grid, slices.windows, from);
         bounds.end <= through && bounds.end != never;
         bounds = next_window(state.grid, slices.windows, bounds.end)) {
      Window window;
      slices.windows.for_each(bounds.start, bounds.end, [&](Time, const Window& slice) {
        window.totals.add(slice.totals);
        window.changed_at = std::min(window.changed_at, slice.changed_at);
      });
      Series& series = state.table.find_or_add(group, group.series, key);
      on_built(series, bounds.end, state.open_window(group, series, bounds.end, std::move(window)));
    }
  }
  group.slices->built_through =
      std::max(group.slices->built_through, std::min(through, group.latest_end));
  const Time used_up = through >= group.latest_end ? never : state.grid.window_after(through).start;
  state.table.remove_through(group, group.slices->series, used_up);
}

IdleSlices find_idle_slices(QueryState& state, Group& group, Duration now) {
  IdleSlices idle;
  if (state.query.idle == forever) return idle;
  const Time idle_by_now = state.wall_at_zero + now - state.query.idle;
  for (Series& slices : group.slices->series) {
    slices.windows.for_each(long_ago, never, [&](Time end, const Window& slice) {
      const Time first_end =
          state.grid.window_after(std::max(end - 1ms, group.built_through())).end;
      const Duration due = state.idle_due(first_end, slice.changed_at);
      if (due <= now) {
        const Time last_end = state.grid.slice_of(end - 1ms).last_end;
        idle.due_through = std::max(idle.due_through, std::min(last_end, idle_by_now));
      } else {
        idle.next_due = std::min(idle.next_due, due);
      }
    });
  }
  return idle;
}

}  // namespace tidemark
