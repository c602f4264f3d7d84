#pragma once

#include "pipeline/windows/query_state.hpp"

// A reading in sliding windows is added only to its slice. Each window is built from the slices
// when its first pane is due, and is from then on a window like any other.
namespace tidemark {

// The end of the first window that the slices would make, or `never`.
Time next_window_in_slices(const QueryState& state, Group& group);

// Builds the windows of a taken group that end by `through`, and shows each to `on_built`.
void build_from_slices(QueryState& state, Group& group, Time through,
                       const std::function<void(Series&, Time end, Window&)>& on_built);

struct IdleSlices {
  Time due_through = long_ago;  // No later window has an idle pane due.
  Duration next_due = forever;
};
IdleSlices find_idle_slices(QueryState& state, Group& group, Duration now);

}  // namespace tidemark
