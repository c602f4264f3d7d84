#pragma once

#include <absl/container/btree_map.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <string>

#include "pipeline/hash.hpp"
#include "pipeline/time.hpp"

namespace tidemark {

// The record ids that one shard's devices have sent. A duplicate has its original's device, so it
// reaches the same shard, and its time, so ids are kept in time order: a device that sends in order
// only ever appends, and the ids whose windows have expired come first.
class SeenIds {
 public:
  struct Id {
    Time time;  // `never` for a record that had none.
    std::uint64_t fingerprint;

    auto operator<=>(const Id&) const = default;
  };
  using OfDevice = absl::btree_map<Id, Duration>;  // To the elapsed time of its arrival.
  // Gives the time before which all of a device's windows have expired.
  using ExpiredBefore = std::function<Time(std::string_view device)>;

  SeenIds(Duration retention, std::uint64_t budget_bytes)
      : retention_(retention), budget_bytes_(budget_bytes) {}

  // Valid until the next call of `of` or `sweep`.
  OfDevice& of(HashedText device);

  // False for a duplicate.
  bool remember(OfDevice& ids, Id id, Duration now) {
    const auto known = ids.size();
    Duration& seen_at = ids.try_emplace(ids.end(), id, now)->second;
    if (ids.size() > known) {
      bytes_ += bytes_per_id;
      return true;
    }
    if (now - seen_at < retention_) return false;
    seen_at = now;
    return true;
  }

  [[nodiscard]] bool over_budget() const { return bytes_ > budget_bytes_; }
  [[nodiscard]] bool sweep_falls_between(Duration before, Duration now) const;

  // Drops ids past their retention. Over budget it drops those of expired windows, then the oldest.
  void sweep(Duration now, const ExpiredBefore& expired_before);

  [[nodiscard]] const auto& devices() const { return devices_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return bytes_; }
  // Ids that arrived by this elapsed time may have been dropped for lack of room.
  [[nodiscard]] Duration dropped_through() const { return dropped_through_; }

 private:
  static constexpr std::uint64_t bytes_per_id = 32;

  void prune(const std::function<void(std::string_view, OfDevice&)>& prune_device);
  void drop_seen_through(Duration cutoff);
  [[nodiscard]] Duration arrival_of_oldest_third() const;

  Duration retention_;
  std::uint64_t budget_bytes_;
  boost::unordered_flat_map<std::string, OfDevice, TextHash, TextEqual> devices_;
  std::uint64_t bytes_ = 0;
  Duration dropped_through_ = -forever;
};

}  // namespace tidemark
