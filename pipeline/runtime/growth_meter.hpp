#pragma once

#include <cmath>
#include <cstdint>
#include <mutex>

#include "pipeline/host_time.hpp"

namespace tidemark {

// How fast bytes are being added, with a weight that halves about every forty minutes.
class GrowthMeter {
 public:
  explicit GrowthMeter(Steady::time_point now) : started_(now), updated_(now) {}

  void add(std::uint64_t bytes, Steady::time_point now) {
    const std::scoped_lock lock(mutex_);
    weighted_bytes_ = weighted_bytes_ * weight_after(now - updated_) + static_cast<double>(bytes);
    updated_ = now;
  }

  [[nodiscard]] double bytes_per_hour(Steady::time_point now) const {
    const std::scoped_lock lock(mutex_);
    const double weighted_hours = 1 - weight_after(now - started_);
    return weighted_hours > 0 ? weighted_bytes_ * weight_after(now - updated_) / weighted_hours : 0;
  }

 private:
  static double weight_after(std::chrono::duration<double, std::ratio<3600>> hours) {
    return std::exp(-hours.count());
  }

  mutable std::mutex mutex_;
  const Steady::time_point started_;
  Steady::time_point updated_;
  double weighted_bytes_ = 0;
};

}  // namespace tidemark
