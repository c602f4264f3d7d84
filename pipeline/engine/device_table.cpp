#include "pipeline/engine/device_table.hpp"

namespace tidemark {
namespace {

// Each includes its share of the containers that hold it, and their spare room.
constexpr std::int64_t bytes_per_device = 272;
constexpr std::int64_t bytes_per_interval = 64;
constexpr std::int64_t bytes_per_window = 64;
constexpr std::int64_t bytes_per_indexed_window = 32;

std::int64_t bytes_of_windows(std::size_t count) {
  const auto each =
      bytes_per_window + (count > Interval::most_scanned ? bytes_per_indexed_window : 0);
  return static_cast<std::int64_t>(count) * each;
}

}  // namespace

Device& DeviceTable::add(HashedText id) {
  auto owned = std::make_unique<Device>();
  Device& device = *owned;
  device.id = id.text;
  device.hash = id.hash;
  devices_.insert(std::move(owned));
  account(device, bytes_per_device + std::ssize(id.text));
  return device;
}

void DeviceTable::take(Device& device) {
  device.unlink();
  shelf_of(device).bytes -= device.accounted_bytes;
}

void DeviceTable::shelve(Device& device) {
  Shelf& shelf = shelf_of(device);
  shelf.devices.push_back(device);
  shelf.bytes += device.accounted_bytes;
}

void DeviceTable::release_expired(Device& device) {
  Shelf& before = shelf_of(device);
  before.bytes -= device.accounted_bytes;
  release_through(device, device.watermark.expired_through);
  if (&shelf_of(device) == &before) {
    before.bytes += device.accounted_bytes;
  } else {
    device.unlink();
    shelve(device);
  }
}

void DeviceTable::erase(Device& device) {
  release_through(device, never);
  bytes_ -= device.accounted_bytes;
  devices_.erase(devices_.find(HashedText{device.id, device.hash}));
}

Interval& DeviceTable::add_interval(Device& device, Time end) {
  Interval& interval = device.intervals.try_emplace(device.intervals.end(), end)->second;
  device.latest_end = std::max(device.latest_end, end);
  if (!device.watermark.has_passed(end)) device.next_end = std::min(device.next_end, end);
  account(device, bytes_per_interval);
  return interval;
}

Window& DeviceTable::add_window(Device& device, Interval& interval, NameId name) {
  names.retain(name);
  ++device.windows;
  ++windows_;
  account(device, bytes_of_windows(interval.size() + 1) - bytes_of_windows(interval.size()));
  return interval.add(name);
}

void DeviceTable::release_through(Device& device, Time end) {
  auto& intervals = device.intervals;
  while (!intervals.empty() && intervals.begin()->first <= end) {
    const Interval& interval = intervals.begin()->second;
    for (const Window& window : interval) names.release(window.name);
    device.name_bytes -=
        static_cast<std::uint32_t>(device.name_bytes * interval.size() / device.windows);
    device.windows -= static_cast<std::uint32_t>(interval.size());
    windows_ -= interval.size();
    account(device, -bytes_per_interval - bytes_of_windows(interval.size()));
    intervals.erase(intervals.begin());
  }
  if (intervals.empty()) device.next_end = never;
}

DeviceTable::Shelf& DeviceTable::shelf_of(const Device& device) {
  Shelves& shelves = device.heard_once() ? heard_once : returning;
  return device.intervals.empty() ? shelves.without_windows : shelves.with_windows;
}

void DeviceTable::account(Device& device, std::int64_t bytes) {
  device.accounted_bytes += static_cast<std::uint32_t>(bytes);
  bytes_ += static_cast<std::uint64_t>(bytes);
  if (device.uploads == 0) newcomer_bytes += static_cast<std::uint64_t>(bytes);
}

}  // namespace tidemark
