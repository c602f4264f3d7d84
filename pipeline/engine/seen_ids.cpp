#include "pipeline/engine/seen_ids.hpp"

#include <algorithm>
#include <vector>

namespace tidemark {
namespace {

// Even the smallest table has thirty places.
constexpr std::uint64_t bytes_per_device = 640;
constexpr int sweeps_per_retention = 8;

}  // namespace

SeenIds::OfDevice& SeenIds::of(HashedText device, std::size_t coming) {
  auto found = devices_.find(device);
  if (found == devices_.end()) {
    bytes_ += bytes_per_device + device.text.size();
    found = devices_.try_emplace(std::string(device.text)).first;
  }
  OfDevice& ids = found->second;
  if (ids.size() + coming > ids.max_load()) ids.reserve(ids.size() + coming);
  return ids;
}

bool SeenIds::sweep_falls_between(Duration before, Duration now) const {
  if (devices_.empty()) return false;
  const auto period = std::max<Duration>(retention_ / sweeps_per_retention, 1s);
  return before / period != now / period;
}

void SeenIds::drop(const auto& rule_for) {
  bytes_ = 0;
  boost::unordered::erase_if(devices_, [&](auto& entry) {
    auto& [device, ids] = entry;
    const auto should_drop = rule_for(device);
    if (boost::unordered::erase_if(ids, [&](const auto& id) { return should_drop(id.second); }) > 0)
      ids.rehash(0);
    if (!ids.empty()) bytes_ += bytes_per_device + device.size() + ids.size() * bytes_per_id;
    return ids.empty();
  });
}

void SeenIds::sweep(Duration now, const ExpiredBefore& expired_before) {
  // Freeing a good part at once keeps the cost of sweeps in proportion to the ids added.
  const auto target_bytes = over_budget() ? budget_bytes_ / 4 * 3 : budget_bytes_;
  const bool is_short = over_budget();
  drop([&](std::string_view device) {
    const Time expired = is_short ? expired_before(device) : long_ago;
    return [this, expired, now](Seen seen) {
      const bool has_time = seen.time != std::numeric_limits<std::uint32_t>::max();
      return has_lapsed(seen, Seen::seconds(now)) ||
             (has_time && Time{std::chrono::seconds{seen.time}} < expired);
    };
  });
  while (bytes_ > target_bytes) {
    const std::uint32_t cutoff = arrival_of_oldest_third();
    dropped_through_ = std::chrono::seconds{cutoff};
    drop([&](std::string_view) { return [cutoff](Seen seen) { return seen.arrival <= cutoff; }; });
  }
}

std::uint32_t SeenIds::arrival_of_oldest_third() const {
  std::vector<std::uint32_t> arrivals;
  arrivals.reserve(bytes_ / bytes_per_id);
  for (const auto& [device, ids] : devices_) {
    for (const auto& [fingerprint, seen] : ids) arrivals.push_back(seen.arrival);
  }
  const auto third = arrivals.begin() + std::ssize(arrivals) / 3;
  std::ranges::nth_element(arrivals, third);
  return *third;
}

}  // namespace tidemark
