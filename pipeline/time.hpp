#pragma once

#include <chrono>
#include <cstdint>

namespace tidemark {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

// Beyond any real value, yet small enough that sums of a few of them cannot overflow.
inline constexpr Duration forever{std::int64_t{1} << 58};
inline constexpr Time never{forever};
inline constexpr Time long_ago{-forever};

// The host's wall clock can step, so timers run on `elapsed`, which cannot.
struct Clock {
  Time wall = long_ago;
  Duration elapsed{};

  [[nodiscard]] bool started() const { return wall != long_ago; }
};

constexpr std::int64_t epoch_ms(Time time) { return time.time_since_epoch().count(); }

}  // namespace tidemark
