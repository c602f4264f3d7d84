#include "pipeline/query/rules.hpp"

#include "pipeline/query/plan.hpp"

namespace tidemark {

void Rules::renew_generations(std::uint64_t seed) {
  generations.clear();
  for (const Query& query : queries)
    generations.push_back(derive_generation(seed, hash_of(query.name)));
}

std::vector<Column> Rules::columns() const {
  std::vector<Column> columns;
  const auto add = [&](const std::string& name, bool is_label) {
    if (name == device_name) return;
    auto column = std::ranges::find(columns, name, &Column::name);
    if (column == columns.end()) column = columns.insert(column, {name});
    column->is_label = column->is_label || is_label;
  };
  for (const Query& query : queries) {
    const Plan plan(query);
    for (const std::string& tag : plan.tags) add(tag, true);
    for (const std::string& field : plan.aggregates.distinct_fields()) add(field, true);
    if (!plan.where) continue;
    for (const std::string& name : plan.where->names()) {
      if (std::ranges::count(reading_names, name) == 0) add(name, false);
    }
  }
  return columns;
}

std::uint32_t Rules::lanes() const {
  return shards + (std::ranges::any_of(queries, &Query::is_fleet) ? 1 : 0);
}

std::uint64_t Rules::window_bytes_per_query() const {
  const auto with_windows =
      queries.size() - std::ranges::count(queries, WindowKind::none, &Query::kind);
  return state_bytes / 16 * 11 / std::max<std::uint64_t>(with_windows, 1);
}

}  // namespace tidemark
