#pragma once

#include <cctz/time_zone.h>

#include <optional>

#include "pipeline/query/rules.hpp"

namespace tidemark {

// The times in [start, end).
struct Bounds {
  Time start;
  Time end;
};

// Throws std::invalid_argument for a name that the host's zone database lacks.
cctz::time_zone load_timezone(const std::string& name);

// Says which tumbling window holds a time.
class WindowGrid {
 public:
  explicit WindowGrid(const Query& query);

  Bounds window_of(Time time) {
    if (time < last_.start || time >= last_.end) last_ = compute(time);
    return last_;
  }
  Bounds window_ending(Time end) { return window_of(end - 1ms); }

 private:
  [[nodiscard]] Bounds compute(Time time) const;

  Duration size_;
  std::optional<cctz::time_zone> zone_;
  Bounds last_{};  // Neighbouring readings mostly share a window.
};

}  // namespace tidemark
