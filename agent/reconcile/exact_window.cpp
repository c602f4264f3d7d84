#include "agent/reconcile/exact_window.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tidemark::reconcile {
namespace {

using Kind = Metric::Kind;

// Results give null for what overflows a double.
double narrowed(long double wide) {
  return std::abs(wide) <= std::numeric_limits<double>::max() ? static_cast<double>(wide) : none;
}

}  // namespace

ExactWindow::ExactWindow(const Series& series, Readings readings)
    : series_(series), readings_(readings) {
  for (const Series::Reading& reading : readings) {
    if (std::isnan(reading.value)) continue;
    values_.push_back(reading.value);
    sum_ += reading.value;
    magnitudes_ += std::abs(reading.value);
  }
  std::ranges::sort(values_);
}

double ExactWindow::value(const Metric& metric, double reported) const {
  if (metric.kind == Kind::count) return static_cast<double>(readings_.size());
  if (metric.kind == Kind::distinct) return distinct(metric.field);
  if (values_.empty()) return none;
  switch (metric.kind) {
    case Kind::sum:
      return narrowed(sum_);
    case Kind::min:
      return values_.front();
    case Kind::max:
      return values_.back();
    case Kind::mean:
      return narrowed(sum_) / static_cast<double>(values_.size());
    case Kind::stddev:
      return deviation();
    case Kind::quantile:
      return values_[rank_of(metric.share, values_.size()) - 1];
    default:
      return value_at_end(metric.kind == Kind::last, reported);
  }
}

double ExactWindow::rounding(const Metric& metric) const {
  const bool is_average = metric.kind == Kind::mean || metric.kind == Kind::stddev;
  if (values_.empty() || (metric.kind != Kind::sum && !is_average)) return 0;
  const long double in_sum =
      magnitudes_ * std::numeric_limits<double>::epsilon() * (8 + std::sqrt(values_.size()));
  return narrowed(is_average ? in_sum / values_.size() : in_sum);
}

double ExactWindow::value_at_end(bool last, double reported) const {
  const auto place = [&](const Series::Reading& reading) {
    return std::tuple(std::isnan(reading.value), last ? -reading.time : reading.time,
                      reading.value != reported);
  };
  return std::ranges::min(readings_, {}, place).value;
}

double ExactWindow::deviation() const {
  const long double mean = sum_ / values_.size();
  long double squares = 0;
  for (const double value : values_) squares += (value - mean) * (value - mean);
  return std::sqrt(narrowed(squares) / static_cast<double>(values_.size()));
}

double ExactWindow::distinct(std::size_t field) const {
  std::vector<std::uint32_t> texts;
  for (const Series::Reading& reading : readings_) {
    const std::uint32_t text = series_.texts[reading.first_text + field];
    if (text != Series::absent) texts.push_back(text);
  }
  std::ranges::sort(texts);
  return static_cast<double>(texts.size() - std::ranges::unique(texts).size());
}

}  // namespace tidemark::reconcile
