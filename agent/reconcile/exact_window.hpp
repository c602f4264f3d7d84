#pragma once

#include "agent/reconcile/series.hpp"

namespace tidemark::reconcile {

// The aggregates of one window, each computed by its definition.
class ExactWindow {
 public:
  ExactWindow(const Series& series, Readings readings);

  // Of several right answers, as for `first` among readings of one time, the nearest to `reported`.
  [[nodiscard]] double value(const Metric& metric, double reported) const;
  // How far floating point alone, in another order, could move the value.
  [[nodiscard]] double rounding(const Metric& metric) const;

  [[nodiscard]] bool has_only_values() const { return values_.size() == readings_.size(); }

 private:
  [[nodiscard]] double value_at_end(bool last, double reported) const;
  [[nodiscard]] double deviation() const;
  [[nodiscard]] double distinct(std::size_t field) const;

  const Series& series_;
  Readings readings_;
  std::vector<double> values_;  // Ascending.
  long double sum_ = 0;
  long double magnitudes_ = 0;
};

}  // namespace tidemark::reconcile
