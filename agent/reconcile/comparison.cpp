#include "agent/reconcile/comparison.hpp"

#include <algorithm>
#include <cmath>

#include "agent/reconcile/exact_window.hpp"

namespace tidemark::reconcile {
namespace {

double relative_error(double reported, double exact, double rounding) {
  if (!std::isfinite(reported) || std::isnan(exact)) {
    return std::isfinite(reported) == std::isfinite(exact) ? 0 : 1;
  }
  const double distance = std::abs(reported - exact);
  if (distance <= rounding) return 0;
  return exact == 0 ? 1 : distance / std::abs(exact);
}

void compare_window(const CheckedQuery& query, const Key& key, Span span, const ExactWindow& window,
                    const Parts& parts, Comparison& comparison) {
  for (std::size_t index = 0; index < query.metrics.size(); ++index) {
    const Metric& metric = query.metrics[index];
    const auto reported = merged_value(query.metrics, index, parts, window.has_only_values());
    if (!reported) {
      ++comparison.metrics[index].unchecked;
      continue;
    }
    const double exact = window.value(metric, *reported);
    const double error = relative_error(*reported, exact, window.rounding(metric));
    comparison.metrics[index].add({error, error > 0 ? key : Key{}, span, *reported, exact});
  }
}

}  // namespace

void MetricErrors::add(Difference difference) {
  ++checked;
  if (difference.error == 0) return;
  ++inexact;
  sum_of_errors += difference.error;
  const auto place =
      std::ranges::upper_bound(worst, difference.error, std::greater{}, &Difference::error);
  worst.insert(place, std::move(difference));
  if (worst.size() > most_kept) worst.pop_back();
}

Comparison compare(const CheckedQuery& query, SeriesByKey& series, PanesByKey& panes, Span period) {
  Comparison comparison{.metrics = std::vector<MetricErrors>(query.metrics.size())};
  const auto is_wanted = [&](Span span) {
    return query.kind == WindowKind::count ||
           (span.start >= period.start && span.end <= period.end);
  };
  for (const auto& entry : panes) series.try_emplace(entry.first);
  for (auto& entry : series) {
    const Key& key = entry.first;
    Resolution reported = resolve(query, panes[key]);
    comparison.conflicts += reported.conflicts;
    for_each_window(query, entry.second, [&](Span span, Readings readings) {
      if (!is_wanted(span)) return;
      const auto found = reported.windows.extract(span);
      ++comparison.windows;
      comparison.missing += found ? 0 : 1;
      compare_window(query, key, span, {entry.second, readings}, found ? found.mapped() : Parts{},
                     comparison);
    });
    for (const auto& [span, parts] : reported.windows) {
      if (!is_wanted(span)) continue;
      ++comparison.unexpected;
      compare_window(query, key, span, {entry.second, {}}, parts, comparison);
    }
  }
  return comparison;
}

}  // namespace tidemark::reconcile
