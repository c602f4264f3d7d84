#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <limits>
#include <string>

#include "pipeline/hash.hpp"
#include "pipeline/time.hpp"

namespace tidemark {

// The record ids that one shard's devices have sent. A duplicate has its original's device, so it
// reaches the same shard, and each device's ids are a small table that one upload keeps warm.
class SeenIds {
 public:
  // In whole seconds, rounded up, so that an entry takes 16 bytes.
  struct Seen {
    std::uint32_t time;     // The record's; the largest value if it had none.
    std::uint32_t arrival;  // Elapsed.

    static std::uint32_t seconds(Duration duration) {
      const auto whole = std::chrono::ceil<std::chrono::seconds>(duration).count();
      return static_cast<std::uint32_t>(
          std::clamp<std::int64_t>(whole, 0, std::numeric_limits<std::uint32_t>::max()));
    }
  };
  // By a fingerprint of the record's id, readings and time.
  using OfDevice = boost::unordered_flat_map<std::uint64_t, Seen>;
  // Gives the time before which all of a device's windows have expired.
  using ExpiredBefore = std::function<Time(std::string_view device)>;

  SeenIds(Duration retention, std::uint64_t budget_bytes)
      : retention_(retention), budget_bytes_(budget_bytes) {}

  // With room for that many more. Valid until the next call of `of` or `sweep`.
  OfDevice& of(HashedText device, std::size_t coming);

  // False for a duplicate.
  bool remember(OfDevice& ids, std::uint64_t fingerprint, Seen seen) {
    const auto [entry, is_new] = ids.try_emplace(fingerprint, seen);
    if (is_new) {
      bytes_ += bytes_per_id;
      return true;
    }
    if (!has_lapsed(entry->second, seen.arrival)) return false;
    entry->second = seen;
    return true;
  }

  [[nodiscard]] bool has_seen(const OfDevice& ids, std::uint64_t fingerprint, Seen seen) const {
    const auto entry = ids.find(fingerprint);
    return entry != ids.end() && !has_lapsed(entry->second, seen.arrival);
  }

  [[nodiscard]] bool over_budget() const { return bytes_ > budget_bytes_; }
  [[nodiscard]] bool sweep_falls_between(Duration before, Duration now) const;

  // Drops ids past their retention. Over budget it drops those of expired windows, then the oldest.
  void sweep(Duration now, const ExpiredBefore& expired_before);

  // In items of a bounded size, each of one device.
  void save(const std::function<void(std::string_view item)>& put) const;
  void load(std::string_view item, const std::function<bool(HashedText device)>& owns);

  [[nodiscard]] std::uint64_t size_bytes() const { return bytes_; }
  // Ids that arrived by this elapsed time may have been dropped for lack of room.
  [[nodiscard]] Duration dropped_through() const { return dropped_through_; }

 private:
  static constexpr std::uint64_t bytes_per_id = 36;

  // The extra second makes up for the rounding.
  [[nodiscard]] bool has_lapsed(Seen seen, std::uint32_t now) const {
    return retention_ == 0ms || std::chrono::seconds{now - seen.arrival} >= retention_ + 1s;
  }
  // `rule_for` gives, for each device, what to drop.
  void drop(const auto& rule_for);
  [[nodiscard]] std::uint32_t arrival_of_oldest_third() const;

  Duration retention_;
  std::uint64_t budget_bytes_;
  boost::unordered_flat_map<std::string, OfDevice, TextHash, TextEqual> devices_;
  std::uint64_t bytes_ = 0;
  Duration dropped_through_ = -forever;
};

}  // namespace tidemark
