#include <algorithm>
#include <cmath>

#include "agent/reconcile/panes.hpp"
#include "pipeline/sketch/distinct_sketch.hpp"

namespace tidemark::reconcile {
namespace {

using Kind = Metric::Kind;

double folded(const Parts& parts, std::size_t index, auto combine) {
  double result = parts.front()->values[index];
  for (const ReportedPane* part : std::span(parts).subspan(1)) {
    result = combine(result, part->values[index]);
  }
  return result;
}

struct Moments {
  double weight;
  double mean;
  double deviation;
};

std::optional<Moments> moments_of(const std::vector<Metric>& metrics, const ReportedPane& part,
                                  bool counts_are_values) {
  const auto given = [&](Kind kind) {
    const auto metric = std::ranges::find(metrics, kind, &Metric::kind);
    return metric == metrics.end() ? none : part.values[metric - metrics.begin()];
  };
  const double counted = counts_are_values ? given(Kind::count) : none;
  const double weight = part.sketches ? part.sketches->values : counted;
  const double mean = std::isnan(given(Kind::mean)) ? given(Kind::sum) / weight : given(Kind::mean);
  if (std::isnan(weight) || std::isnan(mean)) return std::nullopt;
  return Moments{weight, mean, given(Kind::stddev)};
}

std::optional<double> merged_moment(const std::vector<Metric>& metrics, Kind kind,
                                    const Parts& parts, bool counts_are_values) {
  long double weight = 0;
  long double mean = 0;
  long double squares = 0;
  for (const ReportedPane* part : parts) {
    const auto more = moments_of(metrics, *part, counts_are_values);
    if (!more) return std::nullopt;
    const long double distance = more->mean - mean;
    const long double share = more->weight / (weight + more->weight);
    squares +=
        more->weight * more->deviation * more->deviation + distance * distance * share * weight;
    mean += distance * share;
    weight += more->weight;
  }
  return static_cast<double>(kind == Kind::mean ? mean : std::sqrt(squares / weight));
}

std::optional<double> merged_quantile(double share, const Parts& parts) {
  std::map<double, std::uint64_t> counts;
  std::uint64_t total = 0;
  for (const ReportedPane* part : parts) {
    if (!part->sketches) return std::nullopt;
    for (const auto& [value, count] : part->sketches->quantiles) {
      counts[value] += count;
      total += count;
    }
  }
  std::uint64_t passed = 0;
  for (const auto& [value, count] : counts) {
    passed += count;
    if (passed >= rank_of(share, total)) return value;
  }
  return none;
}

std::optional<double> merged_distinct(std::size_t field, const Parts& parts) {
  std::vector<std::uint64_t> hashes;
  bool is_estimate = false;
  for (const ReportedPane* part : parts) {
    if (!part->sketches) return std::nullopt;
    const Sketches::Distinct& more = part->sketches->distinct[field];
    hashes.insert(hashes.end(), more.hashes.begin(), more.hashes.end());
    is_estimate = is_estimate || more.is_estimate;
  }
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
  if (!is_estimate && hashes.size() <= DistinctSketch::most_exact) return hashes.size();
  HyperLogLog registers;
  for (const std::uint64_t hash : hashes) registers.add(hash);
  return std::round(registers.estimate());
}

}  // namespace

std::optional<double> merged_value(const std::vector<Metric>& metrics, std::size_t index,
                                   Parts parts, bool counts_are_values) {
  const Metric& metric = metrics[index];
  std::erase_if(parts, [&](const ReportedPane* part) { return std::isnan(part->values[index]); });
  if (parts.size() <= 1) return parts.empty() ? none : parts.front()->values[index];
  switch (metric.kind) {
    case Kind::count:
    case Kind::sum:
      return folded(parts, index, std::plus{});
    case Kind::min:
      return folded(parts, index, std::ranges::min);
    case Kind::max:
      return folded(parts, index, std::ranges::max);
    case Kind::mean:
    case Kind::stddev:
      return merged_moment(metrics, metric.kind, parts, counts_are_values);
    case Kind::quantile:
      return merged_quantile(metric.share, parts);
    case Kind::distinct:
      return merged_distinct(metric.field, parts);
    default:
      return std::nullopt;  // Results do not say when the first and last values were taken.
  }
}

}  // namespace tidemark::reconcile
