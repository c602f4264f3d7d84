#include "pipeline/windows/query_state.hpp"

namespace tidemark {
namespace {

// Far above honest use: a week of 10-second windows for 16 series is under a million.
constexpr std::size_t most_windows_per_group = 2'000'000;
// Parts of the budget.
constexpr std::uint64_t largest_share_divisor = 2;
constexpr std::uint64_t fleet_devices_divisor = 4;

// Nothing arrives behind the clock.
Query in_effect(Query query) {
  if (query.by_arrival) query.max_lateness = query.max_lag = 0ms;
  return query;
}

// Early panes and alerts need each window kept up to date.
bool can_slice(const Query& query) {
  return query.kind == WindowKind::grid && query.slide > 0ms && query.slide < query.window &&
         query.early == forever && query.early_count == 0 && query.alert.empty();
}

}  // namespace

QueryState::QueryState(const Rules& rules, std::uint32_t place, ResultSink& sink)
    : query(in_effect(rules.queries[place])),
      place(place),
      plan(query),
      generation(rules.generation(place)),
      max_offline(rules.max_offline),
      budget_bytes(rules.window_bytes_per_query() / (query.is_fleet() ? 1 : rules.shards)),
      sink(sink),
      grid(query),
      table(can_slice(query)) {
  if (query.is_fleet() || query.by_arrival) {
    fleet = std::make_unique<FleetWatermark>(query, budget_bytes / fleet_devices_divisor);
  }
}

bool QueryState::is_capped(const Group& group) const {
  const auto series = group.series.size() + (group.slices ? group.slices->series.size() : 0);
  return group.windows >= most_windows_per_group ||
         group.accounted_bytes + series * NameTable::bytes_per_name >
             budget_bytes / largest_share_divisor;
}

WindowId QueryState::identify(const Group& group, const Series& series, Time end,
                              const Window& window) const {
  std::string_view key = query.by_device ? table.names().text(series.key) : group.id;
  const std::string_view name = query.tags.empty() ? std::exchange(key, {}) : unpack_head(key);
  const Bounds bounds = query.kind == WindowKind::grid      ? grid.window_ending(end)
                        : query.kind == WindowKind::session ? Bounds{window.history->start, end}
                                                            : Bounds{end, end};
  return {place, group.generation, query.by_device ? FieldText(group.id) : std::nullopt, name, key,
          bounds};
}

}  // namespace tidemark
