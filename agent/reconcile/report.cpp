#include "agent/reconcile/report.hpp"

#include <fmt/format.h>

#include <cmath>

#include "pipeline/events/packed_fields.hpp"
#include "pipeline/text.hpp"

namespace tidemark::reconcile {
namespace {

std::string percent(double share) { return fmt::format("{:.4g}%", share * 100); }

std::string number(double value) {
  return std::isfinite(value) ? fmt::format("{:.12g}", value) : "none";
}

std::string describe_window(const Query& query, std::string_view key, Span span) {
  std::string text;
  for (const FieldText& field : {unpack_field(key), unpack_field(key)}) {
    if (field) text += fmt::format("{} ", *field);
  }
  for (const std::string& tag : query.tags) {
    text += fmt::format("{}={} ", tag, unpack_field(key).value_or("null"));
  }
  const auto time = [](std::int64_t milliseconds) {
    return describe(Time(Duration(milliseconds)));
  };
  if (query.kind == WindowKind::count) return fmt::format("{}index {}", text, span.start);
  if (query.kind == WindowKind::none) return fmt::format("{}at {}", text, time(span.start));
  return fmt::format("{}from {} to {}", text, time(span.start), time(span.end));
}

std::string explain_unchecked(const Metric& metric) {
  if (metric.kind == Metric::Kind::first || metric.kind == Metric::Kind::last) {
    return "results do not say which part is the earlier";
  }
  return metric.kind == Metric::Kind::stddev ? "merging needs --sketches, and mean or sum"
                                             : "merging needs --sketches";
}

}  // namespace

double Tolerances::of(const Metric& metric) const {
  for (const std::string& name : {metric.column, std::string()}) {
    if (const auto found = by_column.find(name); found != by_column.end()) return found->second;
  }
  return metric.kind == Metric::Kind::distinct ? 0.01 : 0.02;
}

bool report(const CheckedQuery& query, const Comparison& comparison, const Tolerances& tolerances) {
  fmt::print("Query {}: {} windows, {} missing from the results, {} only in the results\n",
             query.name, comparison.windows, comparison.missing, comparison.unexpected);
  constexpr std::string_view row = "  {:<16} {:>9} {:>9} {:>12} {:>12} {:>10}{}\n";
  fmt::print(row, "metric", "checked", "inexact", "mean error", "worst error", "tolerance", "");
  // A window whose values are all null or zero must not be lost unseen.
  bool agrees = tolerances.of_mean_error || comparison.missing + comparison.unexpected == 0;
  std::vector<std::string> details;
  for (std::size_t index = 0; index < query.metrics.size(); ++index) {
    const Metric& metric = query.metrics[index];
    const MetricErrors& errors = comparison.metrics[index];
    const double error = tolerances.of_mean_error ? errors.mean_error() : errors.worst_error();
    const bool is_tolerable = error <= tolerances.of(metric);
    agrees = agrees && is_tolerable;
    fmt::print(row, metric.column, errors.checked, errors.inexact, percent(errors.mean_error()),
               percent(errors.worst_error()), percent(tolerances.of(metric)),
               is_tolerable ? "" : "  FAILED");
    for (const Difference& worst : errors.worst) {
      details.push_back(fmt::format("{} of {} is {}, not {} ({})", metric.column,
                                    describe_window(query, worst.key, worst.span),
                                    number(worst.reported), number(worst.exact),
                                    percent(worst.error)));
    }
    if (errors.unchecked > 0) {
      details.push_back(fmt::format("{} is NOT CHECKED in {} windows that came in parts: {}",
                                    metric.column, errors.unchecked, explain_unchecked(metric)));
    }
  }
  if (comparison.conflicts > 0) {
    agrees = false;
    details.push_back(
        fmt::format("{} panes came again with other values; did two runs share a --source?",
                    comparison.conflicts));
  }
  for (const std::string& detail : details) fmt::print("  {}\n", printable(detail));
  return agrees;
}

}  // namespace tidemark::reconcile
