#include "pipeline/windows/alerter.hpp"

namespace tidemark {

void Alerter::follow_pane(Group& group, Series& series, const WindowId& id, Window& window,
                          Timing timing, Duration changed_at) {
  if (window.history) changed_at = std::min(changed_at, window.history->untested_since);
  std::vector<double> results = test(group, id, window, timing);
  const Time end = id.bounds.end;
  // An early pane leaves nothing for an idle one to report, yet silence must still be seen.
  if (timing == Timing::early) return await_test(group, end, *window.history, changed_at);
  if (window.is_blank() || timing == Timing::flush || state_.query.kind == WindowKind::session)
    return;
  const Time next_end = id.index() ? end + 1ms : state_.grid.window_after(end).end;
  hand_on(group, series, next_end, std::move(results), std::min(changed_at, state_.clock.elapsed));
}

void Alerter::await_test(Group& group, Time end, History& history, Duration since) {
  history.untested_since = since;
  group.unreported_from = std::min(group.unreported_from, end);
  state_.timers.fire_by(group, state_.idle_due(end, since));
}

// Returns the results that it was tested on.
std::vector<double> Alerter::test(Group& group, const WindowId& id, Window& window, Timing timing) {
  std::vector<double> results;
  state_.table.change(group, window, [&] {
    History& history = window.remember();
    const bool discards = state_.query.panes == PaneMode::discarding;
    results = state_.plan.aggregates.results(discards ? history.discarded : window.totals);
    const bool is_filling = timing == Timing::early ||
                            (timing == Timing::flush && !group.watermark.has_passed(id.bounds.end));
    announce(history, {id, results, history.previous, state_.completeness(id.bounds.end)}, timing,
             is_filling);
    if (!history.alerts.empty() && !id.index())
      group.latest_end = std::max(group.latest_end, id.bounds.end);
    if (timing != Timing::early) history.untested_since = forever;
    history.tested = true;
    history.tested_as = timing;
  });
  return results;
}

void Alerter::announce(History& history, const AlertFacts& facts, Timing timing, bool is_filling) {
  using State = SentAlert::State;
  const auto put = [&](const SentAlert& sent) {
    Alert alert{facts, sent.number, timing, sent.state == State::provisional,
                sent.state == State::withdrawn};
    alert.facts.window.bounds = sent.bounds;
    state_.sink.put(alert);
  };
  // A session that has grown or merged is another window.
  std::erase_if(history.alerts, [&](const SentAlert& sent) {
    if (sent.bounds == facts.window.bounds) return false;
    if (sent.state != State::withdrawn) put({sent.bounds, sent.number + 1, State::withdrawn});
    return true;
  });

  const std::optional<AlertRule>& rule = state_.plan.alert;
  const State before = history.alerts.empty() ? State::withdrawn : history.alerts[0].state;
  const bool must_be_sure = is_filling && before == State::withdrawn;
  const bool holds = rule && (must_be_sure ? rule->will_hold(facts) : rule->holds(facts));
  const State now = !holds                                 ? State::withdrawn
                    : is_filling || timing == Timing::idle ? State::provisional
                                                           : State::confirmed;
  if (now == before) return;
  const std::uint32_t number = history.alerts.empty() ? 0 : history.alerts[0].number + 1;
  history.alerts = {{facts.window.bounds, number, now}};
  put(history.alerts[0]);
}

void Alerter::hand_on(Group& group, Series& series, Time end, std::vector<double> results,
                      Duration changed_at) {
  Window* next = series.windows.find(end);
  const bool is_new = next == nullptr;
  if (is_new) {
    // Until something is sent of it, no floor need cover it.
    const Time latest_end = group.latest_end;
    next = &state_.open_window(group, series, end);
    group.latest_end = latest_end;
  }
  state_.table.change(group, *next, [&] { next->remember().previous = std::move(results); });

  History& history = *next->history;
  const auto test_again = [&](Timing timing) {
    test(group, state_.identify(group, series, end, *next), *next, timing);
  };
  if (is_new && group.watermark.has_passed(end)) {
    test_again(Timing::late);
  } else if (is_new) {
    await_test(group, end, history, changed_at);
  } else if (history.tested && !next->has_unreported_changes()) {
    test_again(history.tested_as == Timing::on_time ? Timing::late : history.tested_as);
  }
}

}  // namespace tidemark
