#pragma once

#include <array>
#include <boost/intrusive/list.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <memory>

#include "pipeline/engine/device.hpp"

namespace tidemark {

// Owns one shard's devices and windows, and accounts for their memory. Sizes are computed from
// counts, never from capacities, so that state loaded from a checkpoint weighs what it did before.
//
// A device is either taken, while it is being changed, or shelved behind those heard before it.
class DeviceTable {
 public:
  struct Shelf {
    boost::intrusive::list<Device, boost::intrusive::constant_time_size<false>> devices;
    std::uint64_t bytes = 0;
  };
  // Devices that came back are kept apart from those heard once, which are given up first.
  struct Shelves {
    Shelf with_windows;
    Shelf without_windows;

    [[nodiscard]] std::uint64_t bytes() const { return with_windows.bytes + without_windows.bytes; }
  };

  [[nodiscard]] Device* find(HashedText id) const {
    const auto found = devices_.find(id);
    return found == devices_.end() ? nullptr : found->get();
  }

  // The new device is taken.
  Device& add(HashedText id);
  void take(Device& device);
  void shelve(Device& device);

  // Drops the expired windows of a shelved device, which keeps its place.
  void release_expired(Device& device);

  // These change a taken device.
  void erase(Device& device);
  Interval& add_interval(Device& device, Time end);
  Window& add_window(Device& device, Interval& interval, NameId name);
  void release_through(Device& device, Time end);

  // In an order that a checkpoint preserves.
  void for_each(const auto& visit) {
    for (Shelves* shelves : {&heard_once, &returning}) {
      for (Shelf* shelf : {&shelves->with_windows, &shelves->without_windows}) {
        for (Device& device : shelf->devices) visit(device);
      }
    }
  }

  // For changes that move devices between shelves.
  std::vector<Device*> select(const auto& is_wanted) {
    std::vector<Device*> selected;
    for_each([&](Device& device) {
      if (is_wanted(device)) selected.push_back(&device);
    });
    return selected;
  }

  [[nodiscard]] std::size_t size() const { return devices_.size(); }
  [[nodiscard]] std::uint64_t windows() const { return windows_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return bytes_ + names.size_bytes(); }

  NameTable names;
  Shelves heard_once;
  Shelves returning;
  std::uint64_t newcomer_bytes =
      0;  // Added for devices in their first upload; the shard resets it.

 private:
  using Owned = std::unique_ptr<Device>;
  struct Hash : TextHash {
    using TextHash::operator();
    std::size_t operator()(const Owned& device) const { return device->hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Owned& left, const Owned& right) const { return left == right; }
    bool operator()(HashedText id, const Owned& device) const {
      return same_text(id.text, device->id);
    }
  };

  Shelf& shelf_of(const Device& device);
  void account(Device& device, std::int64_t bytes);

  boost::unordered_flat_set<Owned, Hash, Equal> devices_;
  std::uint64_t windows_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace tidemark
