#include "pipeline/windows/pane_sender.hpp"

namespace tidemark {

void PaneSender::send(Group& group, Series& series, Time end, Window& window, Timing timing) {
  const bool is_blank = window.is_blank();
  if (is_blank && (input_ended || !state_.plan.alert)) return;
  const WindowId id = state_.identify(group, series, end, window);
  const Duration changed_at = window.changed_at;
  const bool has_news = !is_blank && (timing == Timing::on_time || changed_at != forever);
  if (has_news) state_.table.change(group, window, [&] { put_pane(group, id, window, timing); });
  if (state_.plan.alert) alerter_.follow_pane(group, series, id, window, timing, changed_at);
}

void PaneSender::finish_count_window(Group& group, Series& series, Timing timing) {
  const auto [end, window] = series.windows.first_after(never);
  if (window == nullptr || window->is_blank()) return;
  if (window->has_unreported_changes()) send(group, series, end, *window, timing);
  state_.table.remove_window(group, series, end);
  if (series.windows.empty()) state_.table.add_window(group, series, end + 1ms);
}

void PaneSender::put_pane(Group& group, const WindowId& id, Window& window, Timing timing) {
  const Query& query = state_.query;
  if (window.history) retract_replaced(id, *window.history);
  const Pane pane{id, window.panes_sent++, timing, window.totals,
                  state_.completeness(id.bounds.end)};
  const bool was_sent_before = !state_.sink.put(pane);
  window.changed_at = forever;
  window.unreported = 0;
  ++state_.table.layout;
  ++state_.counts.panes[timing];

  if (was_sent_before && state_.has_lost_state(group)) {
    // It goes on in a new generation, which adds to the old one. What the old one has reported must
    // not be in it.
    window.totals = {};
  } else if (query.panes == PaneMode::discarding) {
    if (state_.plan.alert || id.index()) window.remember().discarded.add(window.totals);
    window.totals = {};
  } else if (query.panes == PaneMode::retracting || query.kind == WindowKind::session) {
    window.remember().panes.push_back(
        {id.bounds, pane.number, timing, pane.completeness, window.totals});
  }
}

// An accumulating pane replaces one with the same bounds by its number alone.
void PaneSender::retract_replaced(const WindowId& id, History& history) {
  for (const SentPane& sent : history.panes) {
    if (state_.query.panes == PaneMode::accumulating && sent.bounds == id.bounds) continue;
    WindowId replaced = id;
    replaced.bounds = sent.bounds;
    state_.sink.put(Pane{replaced, sent.number, sent.timing, sent.totals, sent.completeness, true});
  }
  history.panes.clear();
}

}  // namespace tidemark
