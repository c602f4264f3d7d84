#pragma once

#include "pipeline/windows/query_state.hpp"

namespace tidemark {

// Tests --alert on windows, and sends an alert whenever the answer changes.
class Alerter {
 public:
  explicit Alerter(QueryState& state) : state_(state) {}

  // After a pane, or in place of one for a blank window. It also hands the results on to the next
  // window, which it adds if need be so that a drop to nothing is seen.
  void follow_pane(Group& group, Series& series, const WindowId& id, Window& window, Timing timing,
                   Duration changed_at);

 private:
  std::vector<double> test(Group& group, const WindowId& id, Window& window, Timing timing);
  void announce(History& history, const AlertFacts& facts, Timing timing, bool is_filling);
  void await_test(Group& group, Time end, History& history, Duration since);
  void hand_on(Group& group, Series& series, Time end, std::vector<double> results,
               Duration changed_at);

  QueryState& state_;
};

}  // namespace tidemark
