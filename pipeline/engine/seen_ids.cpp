#include "pipeline/engine/seen_ids.hpp"

#include <algorithm>
#include <vector>

namespace tidemark {
namespace {

constexpr std::uint64_t bytes_per_device = 160;
constexpr int sweeps_per_retention = 8;

}  // namespace

SeenIds::OfDevice& SeenIds::of(HashedText device) {
  if (const auto found = devices_.find(device); found != devices_.end()) return found->second;
  bytes_ += bytes_per_device + device.text.size();
  return devices_[std::string(device.text)];
}

bool SeenIds::sweep_falls_between(Duration before, Duration now) const {
  if (devices_.empty()) return false;
  const auto period = std::max<Duration>(retention_ / sweeps_per_retention, 1s);
  return before / period != now / period;
}

void SeenIds::sweep(Duration now, const ExpiredBefore& expired_before) {
  // Freeing a good part at once keeps the cost of sweeps in proportion to the ids added.
  const auto target_bytes = over_budget() ? budget_bytes_ / 4 * 3 : budget_bytes_;
  drop_seen_through(now - retention_);
  if (bytes_ > target_bytes) {
    prune([&](std::string_view device, OfDevice& ids) {
      ids.erase(ids.begin(), ids.lower_bound({expired_before(device), 0}));
    });
  }
  while (bytes_ > target_bytes) {
    dropped_through_ = arrival_of_oldest_third();
    drop_seen_through(dropped_through_);
  }
}

void SeenIds::prune(const std::function<void(std::string_view, OfDevice&)>& prune_device) {
  bytes_ = 0;
  boost::unordered::erase_if(devices_, [&](auto& entry) {
    auto& [device, ids] = entry;
    prune_device(device, ids);
    if (!ids.empty()) bytes_ += bytes_per_device + device.size() + ids.size() * bytes_per_id;
    return ids.empty();
  });
}

void SeenIds::drop_seen_through(Duration cutoff) {
  prune([&](std::string_view, OfDevice& ids) {
    absl::erase_if(ids, [&](const auto& id) { return id.second <= cutoff; });
  });
}

Duration SeenIds::arrival_of_oldest_third() const {
  std::vector<Duration> arrivals;
  arrivals.reserve(bytes_ / bytes_per_id);
  for (const auto& [device, ids] : devices_) {
    for (const auto& [id, seen_at] : ids) arrivals.push_back(seen_at);
  }
  const auto third = arrivals.begin() + std::ssize(arrivals) / 3;
  std::ranges::nth_element(arrivals, third);
  return *third;
}

}  // namespace tidemark
