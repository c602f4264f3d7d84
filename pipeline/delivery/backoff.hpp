#pragma once

#include <algorithm>
#include <random>

#include "pipeline/time.hpp"

namespace tidemark {

// Doubling waits, each drawn from the upper three quarters of its range, so that agents which lost
// the same collector stay spread out even at the longest wait.
class Backoff {
 public:
  static constexpr Duration shortest = 100ms;
  static constexpr Duration longest = 30s;
  static constexpr Duration longest_retry_after = 1h;

  explicit Backoff(std::uint64_t seed) : random_(seed) {}

  Duration next(Duration retry_after = {}) {
    std::uniform_int_distribution<Duration::rep> draw(ceiling_.count() / 4, ceiling_.count());
    ceiling_ = std::min(2 * ceiling_, longest);
    return std::min(retry_after, longest_retry_after) + Duration{draw(random_)};
  }

  void reset() { ceiling_ = shortest; }

 private:
  std::mt19937_64 random_;
  Duration ceiling_ = shortest;
};

}  // namespace tidemark
