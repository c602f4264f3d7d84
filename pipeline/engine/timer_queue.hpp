#pragma once

#include <absl/container/btree_set.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "pipeline/engine/device.hpp"

namespace tidemark {

// One timer for each device. A timer may be early, never late: putting off a deadline is then
// free, and the device works out what is really due when its timer fires.
class TimerQueue {
 public:
  void fire_by(Device& device, Duration due) {
    if (due >= device.timer) return;
    cancel(device);
    device.timer = due;
    timers_.emplace(due, &device);
  }

  void cancel(Device& device) {
    if (device.timer != forever) timers_.erase({device.timer, &device});
    device.timer = forever;
  }

  [[nodiscard]] Duration next_due() const {
    return timers_.empty() ? forever : timers_.begin()->first;
  }

  // Ordered by device, as output must not depend on how early a timer was or on addresses.
  std::vector<Device*> take_due(Duration now) {
    std::vector<Device*> due;
    auto timer = timers_.begin();
    for (; timer != timers_.end() && timer->first <= now; ++timer) {
      timer->second->timer = forever;
      due.push_back(timer->second);
    }
    timers_.erase(timers_.begin(), timer);
    std::ranges::sort(due, {},
                      [](const Device* device) { return std::tie(device->hash, device->id); });
    return due;
  }

 private:
  absl::btree_set<std::pair<Duration, Device*>> timers_;
};

}  // namespace tidemark
