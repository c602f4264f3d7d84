#include "pipeline/query/aggregate.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <map>
#include <optional>

#include "pipeline/number_in.hpp"

namespace tidemark {
namespace {

constexpr double no_result = std::numeric_limits<double>::quiet_NaN();

double count(const Totals& of, double) { return static_cast<double>(of.readings); }
double sum(const Totals& of, double) { return of.values > 0 ? of.sum : no_result; }
double min(const Totals& of, double) { return of.min; }
double max(const Totals& of, double) { return of.max; }
double mean(const Totals& of, double) { return sum(of, 0) / static_cast<double>(of.values); }
double first(const Totals& of, double) {
  return of.values > 0 ? of.details->first.value : no_result;
}
double last(const Totals& of, double) { return of.values > 0 ? of.details->last.value : no_result; }

double stddev(const Totals& of, double) {
  if (of.values == 0) return no_result;
  return std::sqrt(of.details->spread.squares / static_cast<double>(of.values));
}

double quantile(const Totals& of, double share) {
  if (of.values == 0) return no_result;
  if (share == 0 || share == 1) return share == 0 ? of.min : of.max;
  return std::clamp(of.details->quantiles.quantile(share), of.min, of.max);
}

double distinct(const Totals& of, double field) {
  return of.details ? of.details->distinct[static_cast<std::size_t>(field)].count() : 0;
}

const std::map<std::string_view, Aggregates::Formula>& named_formulas() {
  static const std::map<std::string_view, Aggregates::Formula> formulas{
      {"count", {count}},
      {"sum", {sum}},
      {"min", {min}},
      {"max", {max}},
      {"mean", {mean}},
      {"stddev", {stddev, Depth::details}},
      {"first", {first, Depth::details}},
      {"last", {last, Depth::details}}};
  return formulas;
}

std::optional<double> parse_percentile(std::string_view name) {
  if (!name.starts_with('p')) return std::nullopt;
  const auto percent = number_in(name.substr(1), std::chars_format::fixed);
  return percent && *percent >= 0 && *percent <= 100 ? percent : std::nullopt;
}

// Empty for any other aggregate.
std::string parse_distinct_field(const std::string& name) {
  constexpr std::string_view opening = "distinct(";
  if (!name.starts_with(opening) || !name.ends_with(')')) return {};
  return boost::trim_copy(name.substr(opening.size(), name.size() - opening.size() - 1));
}

}  // namespace

Aggregates::Aggregates(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (const auto found = named_formulas().find(name); found != named_formulas().end()) {
      add(name, found->second);
    } else if (const auto percent = parse_percentile(name)) {
      add(name, {quantile, Depth::quantiles, *percent / 100});
    } else if (auto field = parse_distinct_field(name); !field.empty()) {
      add("distinct_" + field,
          {distinct, Depth::details, static_cast<double>(distinct_fields_.size())});
      distinct_fields_.push_back(std::move(field));
    } else {
      throw std::invalid_argument(fmt::format(
          "'{}' is not count, sum, min, max, mean, stddev, first, last, distinct(FIELD) or a "
          "percentile from p0 to p100, such as p99.9",
          name));
    }
  }
}

void Aggregates::add(std::string column, Formula formula) {
  if (std::ranges::count(columns_, column) > 0) {
    throw std::invalid_argument("'" + column + "' is named twice");
  }
  columns_.push_back(std::move(column));
  formulas_.push_back(formula);
  depth_ = std::max(depth_, formula.depth);
}

std::vector<double> Aggregates::results(const Totals& totals) const {
  std::vector<double> all(columns_.size());
  for (std::size_t column = 0; column < all.size(); ++column) all[column] = result(column, totals);
  return all;
}

}  // namespace tidemark
