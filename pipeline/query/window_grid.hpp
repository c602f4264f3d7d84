#pragma once

#include <cctz/time_zone.h>

#include <optional>

#include "pipeline/query/query.hpp"
#include "pipeline/query/window_id.hpp"

namespace tidemark {

// Throws std::invalid_argument for a name that the host's zone database lacks.
cctz::time_zone load_timezone(const std::string& name);

// Says which tumbling or sliding windows hold a time.
class WindowGrid {
 public:
  // A stretch of time in which no window starts or ends.
  struct Slice {
    Bounds bounds;
    Time first_end;  // Of the windows that hold it.
    Time last_end;

    [[nodiscard]] bool is_hole() const { return first_end > last_end; }
  };

  explicit WindowGrid(const Query& query);

  Slice slice_of(Time time) {
    if (time < last_.bounds.start || time >= last_.bounds.end) last_ = compute_slice(time);
    return last_;
  }

  // The first window that ends after the time.
  [[nodiscard]] Bounds window_after(Time time) const {
    const auto number = first_after(time, size_);
    return {edge(number, 0ms), edge(number, size_)};
  }
  [[nodiscard]] Bounds window_ending(Time end) const {
    return zone_ ? window_after(end - 1ms) : Bounds{end - size_, end};
  }

 private:
  // Window number 0 starts at the offset. `into` is 0 for a start, and the size for an end.
  [[nodiscard]] Time edge(std::int64_t number, Duration into) const;
  [[nodiscard]] std::int64_t first_after(Time time, Duration into) const;
  [[nodiscard]] Slice compute_slice(Time time) const;

  Duration size_;
  Duration slide_;
  Duration offset_;
  std::optional<cctz::time_zone> zone_;  // The three above are then in local time.
  Slice last_{};                         // Neighbouring readings mostly share one.
};

}  // namespace tidemark
