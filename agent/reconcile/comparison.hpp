#pragma once

#include "agent/reconcile/panes.hpp"
#include "agent/reconcile/series.hpp"

namespace tidemark::reconcile {

// One metric of one window.
struct Difference {
  double error = 0;  // Relative to the exact value; 1 if that is zero, or if either is missing.
  Key key;
  Span span;
  double reported = none;
  double exact = none;
};

struct MetricErrors {
  static constexpr std::size_t most_kept = 3;

  std::uint64_t checked = 0;
  std::uint64_t unchecked = 0;  // Their parts could not be merged.
  std::uint64_t inexact = 0;
  double sum_of_errors = 0;
  std::vector<Difference> worst;  // The worst first.

  void add(Difference difference);
  [[nodiscard]] double worst_error() const { return worst.empty() ? 0 : worst.front().error; }
  [[nodiscard]] double mean_error() const {
    return checked == 0 ? 0 : sum_of_errors / static_cast<double>(checked);
  }
};

struct Comparison {
  std::uint64_t windows = 0;  // Of the exact count.
  std::uint64_t missing = 0;
  std::uint64_t unexpected = 0;
  std::uint64_t conflicts = 0;
  std::vector<MetricErrors> metrics;
};

// Compares the windows that lie wholly within the period. May reorder readings and panes.
Comparison compare(const CheckedQuery& query, SeriesByKey& series, PanesByKey& panes, Span period);

}  // namespace tidemark::reconcile
