#pragma once

#include <chrono>
#include <string>

namespace tidemark::load {

// What the agent computes, as far as the check must know it. A session counts as the window that it
// starts in, which holds for readings in bursts.
struct Query {
  std::string name;
  std::chrono::milliseconds window{};
  std::chrono::milliseconds slide{};  // Divides the window.
  bool is_fleet = false;
  bool has_quantiles = false;  // p50 and p99.
  bool has_users = false;      // distinct(user).
};

}  // namespace tidemark::load
