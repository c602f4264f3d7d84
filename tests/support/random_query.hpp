#pragma once

#include "pipeline/query/query.hpp"
#include "tests/support/random.hpp"

namespace tidemark::test {

// Any window kind, trigger and pane mode, over records with the fields `site` and `user`.
inline Query random_query(Random& random) {
  Query query;
  query.kind = random.pick({WindowKind::grid, WindowKind::grid, WindowKind::grid,
                            WindowKind::session, WindowKind::session, WindowKind::count});
  query.window = random.pick<Duration>({10s, 1min, 5min});
  if (query.kind == WindowKind::count) query.count = 1 + random.below(6);
  if (query.kind == WindowKind::grid) {
    query.slide = random.pick<Duration>({0s, 0s, query.window / 2, 25s, 70s});
    query.offset = random.pick<Duration>({0s, 0s, 15s, -5s});
  }
  query.by_arrival = random.one_in(8);
  query.by_device = !random.one_in(3);
  if (random.one_in(3)) query.tags = {"site"};
  query.per_record = random.one_in(8);
  if (random.one_in(6)) query.where = "value > 0 or user = 'u1'";
  if (random.one_in(3))
    query.aggregates = {"count", "sum", "first", "last", "p50", "distinct(user)"};

  query.max_delay = random.pick<Duration>({0s, 5s, 2min, forever});
  query.pauses_to_catch_up = query.by_device && random.one_in(2);
  if (!query.pauses_to_catch_up) query.max_lateness = random.pick<Duration>({0s, 30s, 1h});
  query.idle = random.pick<Duration>({0s, 1min, 20min, forever});
  query.early = random.pick<Duration>({forever, forever, forever, 10s, 1min});
  query.early_count = random.pick({0, 0, 0, 1, 3});
  query.late_delay = random.pick<Duration>({0s, 0s, 1min});
  query.panes = random.pick({PaneMode::accumulating, PaneMode::discarding, PaneMode::retracting});
  query.completeness = random.pick({1.0, 0.99, 0.5});
  query.max_lag = random.pick<Duration>({30s, 10min});
  return query;
}

}  // namespace tidemark::test
