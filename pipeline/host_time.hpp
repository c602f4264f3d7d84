#pragma once

#include <chrono>

#include "pipeline/time.hpp"

namespace tidemark {

using Steady = std::chrono::steady_clock;

// The host's two clocks. `uptime` counts from anywhere, and never steps.
struct HostTime {
  Time wall;
  Duration uptime;

  static HostTime now() {
    using std::chrono::floor;
    return {floor<Duration>(std::chrono::system_clock::now()),
            floor<Duration>(Steady::now().time_since_epoch())};
  }
  // A host with no battery starts in the past, and stays there until it reaches a time server.
  [[nodiscard]] bool wall_is_set() const {
    return wall >= std::chrono::sys_days{std::chrono::year{2025} / 1 / 1};
  }
};

}  // namespace tidemark
