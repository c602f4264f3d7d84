#pragma once

#include "agent/reconcile/comparison.hpp"

namespace tidemark::reconcile {

struct Tolerances {
  std::map<std::string, double> by_column;  // The empty name stands for all others.
  bool of_mean_error = false;               // Else of the worst window's.

  [[nodiscard]] double of(const Metric& metric) const;
};

// Prints one query's errors to standard output, and returns whether all are tolerable.
bool report(const CheckedQuery& query, const Comparison& comparison, const Tolerances& tolerances);

}  // namespace tidemark::reconcile
