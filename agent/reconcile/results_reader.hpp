#pragma once

#include "agent/reconcile/panes.hpp"

namespace tidemark::reconcile {

struct StreamedResults {
  std::vector<PanesByKey> panes;  // For each query.
  // Lines that are not compared, counted by what they are.
  std::map<std::string, std::uint64_t> passed_over;
};

// Reads JSON lines. Throws if a file has lines, and none of them is a result.
StreamedResults read_results(const std::vector<std::string>& paths,
                             const std::vector<CheckedQuery>& queries);

}  // namespace tidemark::reconcile
