#pragma once

#include <map>
#include <memory>
#include <optional>

#include "agent/reconcile/checked_query.hpp"

namespace tidemark::reconcile {

// What --sketches adds to a window record.
struct Sketches {
  struct Distinct {
    std::vector<std::uint64_t> hashes;  // For registers, ones that would have set them so.
    bool is_estimate = false;
  };

  double values = 0;
  std::vector<std::pair<double, std::uint64_t>> quantiles;
  std::vector<Distinct> distinct;
};

// One line of results. A forwarded record is a pane with a count of 1, numbered by its `seq`.
struct ReportedPane {
  Span span;
  std::size_t origin = 0;  // Stands for its source and generation.
  std::uint64_t number = 0;
  bool retracts = false;
  bool replaces_earlier = false;
  std::vector<double> values;          // One for each metric.
  std::unique_ptr<Sketches> sketches;  // Null without --sketches.
};

using PanesByKey = std::map<Key, std::vector<ReportedPane>>;
// The panes that together make up one window.
using Parts = std::vector<const ReportedPane*>;

struct Resolution {
  std::map<Span, Parts> windows;
  std::uint64_t conflicts = 0;  // Panes that came again with other values.
};

// Does with one key's panes what a consumer must. The result points into them.
Resolution resolve(const Query& query, std::vector<ReportedPane>& panes);

// Nothing if the parts do not say enough. Without sketches, a mean can be weighted only if
// `counts_are_values`.
std::optional<double> merged_value(const std::vector<Metric>& metrics, std::size_t index,
                                   Parts parts, bool counts_are_values);

}  // namespace tidemark::reconcile
