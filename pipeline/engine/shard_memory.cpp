#include "pipeline/engine/shard.hpp"

namespace tidemark {
namespace {

// Devices heard once, and devices without windows, may each fill this part of the budget before
// they, and they alone, have to give way.
constexpr std::uint64_t protected_share_divisor = 4;

}  // namespace

// A flood of one-off ids displaces only its own kind, and then is refused. Yet dead devices cannot
// keep newcomers out for good, as those always have their share.
bool Shard::make_room(bool for_returning_device) {
  // Most fleets send no ids, so windows may use the room that those leave.
  const std::uint64_t id_budget = rules_.id_bytes_per_shard();
  const std::uint64_t budget =
      rules_.window_bytes_per_shard() + id_budget - std::min(id_budget, ids_.size_bytes());
  const std::uint64_t share = budget / protected_share_divisor;
  auto& once = table_.heard_once;
  auto& returning = table_.returning;
  while (table_.size_bytes() >= budget) {
    if (release_oldest(once)) continue;
    if (once.bytes() + table_.newcomer_bytes > share) {
      if (forget_oldest(once)) continue;
      if (!for_returning_device) return false;
    }
    if (returning.without_windows.bytes > share && forget_oldest(returning)) continue;
    if (!release_oldest(returning) && !forget_oldest(once) && !forget_oldest(returning)) {
      return false;
    }
  }
  return true;
}

bool Shard::release_oldest(DeviceTable::Shelves& shelves) {
  if (shelves.with_windows.devices.empty()) return false;
  Device& device = shelves.with_windows.devices.front();
  table_.take(device);
  release(device);
  table_.shelve(device);
  return true;
}

bool Shard::forget_oldest(DeviceTable::Shelves& shelves) {
  if (shelves.without_windows.devices.empty()) return false;
  Device& device = shelves.without_windows.devices.front();
  table_.take(device);
  // A shared floor past the clock would turn away the present of every new device.
  if (device.latest_end > clock_.wall) {
    table_.shelve(device);
    return false;
  }
  forget(device);
  return true;
}

void Shard::release(Device& device) {
  for (auto& [end, interval] : device.intervals) {
    for (Window& window : interval) {
      if (window.has_unreported_changes()) send(device, end, window, Timing::flush);
    }
  }
  table_.release_through(device, never);
  device.floor = std::max(device.floor, device.latest_end);
}

void Shard::forget(Device& device) {
  release(device);
  floor_ = std::max(floor_, device.floor);
  timers_.cancel(device);
  table_.erase(device);
}

void Shard::flush_windows() {
  for (Device* device : table_.select([](const Device&) { return true; })) {
    table_.take(*device);
    forget(*device);
  }
  // The next generation has sent nothing.
  floor_ = long_ago;
  floor_resets_ = 0;
}

void Shard::sweep_ids() {
  ids_.sweep(clock_.elapsed, [&](std::string_view id) {
    const Device* device = table_.find(HashedText::of(id));
    const Time closed =
        device == nullptr ? floor_ : std::max(device->watermark.expired_through, device->floor);
    return closed == long_ago ? long_ago : grid_.window_of(closed).start;
  });
}

}  // namespace tidemark
