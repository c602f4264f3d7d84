#include "agent/reconcile/checked_query.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "pipeline/query/aggregate.hpp"

namespace tidemark::reconcile {

CheckedQuery::CheckedQuery(const Query& query) : Query(query) {
  if (kind == WindowKind::none) {
    tags.clear();
    metrics = {{Metric::Kind::count, "count"}};
    return;
  }
  constexpr std::array<std::string_view, 8> plain{"count", "sum",    "min",   "max",
                                                  "mean",  "stddev", "first", "last"};
  const Aggregates named(aggregates);
  for (const std::string& column : named.columns()) {
    Metric& metric = metrics.emplace_back(Metric{.column = column});
    if (const auto* found = std::ranges::find(plain, column); found != plain.end()) {
      metric.kind = static_cast<Metric::Kind>(found - plain.begin());
    } else if (column.starts_with('p')) {
      metric.kind = Metric::Kind::quantile;
      metric.share = std::stod(column.substr(1)) / 100;
    } else {
      metric.kind = Metric::Kind::distinct;
      metric.field = distinct_fields.size();
      distinct_fields.push_back(named.distinct_fields()[metric.field]);
    }
  }
}

std::uint64_t rank_of(double share, std::uint64_t count) {
  // A share in binary can be a hair above its decimal value.
  const double place = share * static_cast<double>(count) * (1 - 1e-15);
  return std::max<std::uint64_t>(static_cast<std::uint64_t>(std::ceil(place)), 1);
}

}  // namespace tidemark::reconcile
