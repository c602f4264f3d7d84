#pragma once

#include "pipeline/windows/alerter.hpp"

namespace tidemark {

// Reports a window in the query's pane mode. All groups here are taken.
class PaneSender {
 public:
  explicit PaneSender(QueryState& state) : state_(state), alerter_(state) {}

  // With nothing to report, it only tests the alert. That may add the next window to the series,
  // and so move `window`.
  void send(Group& group, Series& series, Time end, Window& window, Timing timing);

  // Reports it, and leaves a blank one with the next index.
  void finish_count_window(Group& group, Series& series, Timing timing);

  // The input has ended, so a window with no readings shows no drop.
  bool input_ended = false;

 private:
  void put_pane(Group& group, const WindowId& id, Window& window, Timing timing);
  void retract_replaced(const WindowId& id, History& history);

  QueryState& state_;
  Alerter alerter_;
};

}  // namespace tidemark
