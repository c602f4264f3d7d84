#pragma once

#include "pipeline/windows/pane_sender.hpp"

namespace tidemark {

// Decides when the windows of a taken group are reported and released.
class Triggers {
 public:
  Triggers(QueryState& state, PaneSender& sender) : state_(state), sender_(sender) {}

  // Sends `on_time` panes, and `late` ones for what expires with unreported changes.
  void move_watermark(Group& group, const Watermark& next);

  // Sends the `early`, `idle` and delayed `late` panes that are due by that elapsed time.
  void send_due(Group& group, Duration now);

  // Sends what is unreported in the windows that end by `through`, and releases them for good.
  void flush(Group& group, Time through = beyond_all);

  // Makes the group's bounds on its windows exact.
  void measure(Group& group);

 private:
  void send_unreported(Group& group, Time through, Timing timing);
  void release_built(Group& group, Series& series, Time end);

  QueryState& state_;
  PaneSender& sender_;
};

}  // namespace tidemark
