#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "pipeline/time.hpp"

namespace tidemark {

// Lets another thread tell whether one is stuck.
class Pulse {
 public:
  // For the thread itself: it has got somewhere and goes on, or it has nothing more to do.
  void beat() { advance(true); }
  void rest() { advance(false); }

  // For one other thread, which asks often: whether it has had work for longer than `patience`,
  // and has not moved.
  bool is_stuck(Duration patience, bool work_waits = false) {
    const auto now = std::chrono::steady_clock::now();
    const std::uint64_t state = state_.load(std::memory_order_relaxed);
    const bool has_work = work_waits || (state & 1) != 0;
    const bool had_work = std::exchange(had_work_, has_work);
    if (std::exchange(last_seen_, state) != state || !had_work || !has_work) still_since_ = now;
    return now - still_since_ > patience;
  }

 private:
  void advance(bool is_working) {
    state_.store(++steps_ << 1 | (is_working ? 1 : 0), std::memory_order_relaxed);
  }

  std::uint64_t steps_ = 0;
  std::atomic<std::uint64_t> state_ = 0;  // The steps, and in the lowest bit whether it works.
  std::uint64_t last_seen_ = 0;
  bool had_work_ = false;
  std::chrono::steady_clock::time_point still_since_;
};

}  // namespace tidemark
