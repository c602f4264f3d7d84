#include <algorithm>
#include <tuple>

#include "agent/reconcile/panes.hpp"
#include "pipeline/bytes.hpp"

namespace tidemark::reconcile {
namespace {

// Sessions overlap if their parts came in discarding panes, or from several agents.
std::map<Span, Parts> join_overlapping(const std::map<Span, Parts>& sessions) {
  std::vector<std::pair<Span, Parts>> joined;
  for (const auto& [span, parts] : sessions) {
    if (joined.empty() || span.start >= joined.back().first.end) joined.emplace_back(span, Parts{});
    auto& [whole, all_parts] = joined.back();
    whole.end = std::max(whole.end, span.end);
    all_parts.insert(all_parts.end(), parts.begin(), parts.end());
  }
  return {joined.begin(), joined.end()};
}

}  // namespace

Resolution resolve(const Query& query, std::vector<ReportedPane>& panes) {
  // Each pane then follows all that could cancel or replace it.
  std::ranges::sort(panes, std::greater{}, [](const ReportedPane& pane) {
    return std::tie(pane.span, pane.origin, pane.number, pane.retracts);
  });
  Resolution resolution;
  const ReportedPane* before = nullptr;
  for (const ReportedPane& pane : panes) {
    const bool same_window =
        before != nullptr && before->span == pane.span && before->origin == pane.origin;
    if (same_window && before->number == pane.number) {
      resolution.conflicts += bytes_of(before->values) == bytes_of(pane.values) ? 0 : 1;
    } else if (!pane.retracts && !(same_window && pane.replaces_earlier)) {
      resolution.windows[pane.span].push_back(&pane);
    }
    before = &pane;
  }
  if (query.kind == WindowKind::session) resolution.windows = join_overlapping(resolution.windows);
  return resolution;
}

}  // namespace tidemark::reconcile
