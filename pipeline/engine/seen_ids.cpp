#include "pipeline/engine/seen_ids.hpp"

#include <algorithm>
#include <vector>

#include "pipeline/bytes.hpp"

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
  const bool is_short = over_budget();
  const auto target_bytes = is_short ? budget_bytes_ / 4 * 3 : budget_bytes_;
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

void SeenIds::save(const std::function<void(std::string_view)>& put) const {
  constexpr std::size_t item_bytes = 64 * KiB;
  ByteWriter write;
  for (const auto& [device, ids] : devices_) {
    for (const auto& [fingerprint, seen] : ids) {
      if (write.size() == 0) write(device);
      write(fingerprint, seen);
      if (write.size() >= item_bytes) put(write.take());
    }
    if (write.size() > 0) put(write.take());
  }
}

void SeenIds::load(std::string_view item, const std::function<bool(HashedText)>& owns) {
  ByteReader reader(item);
  const auto device = HashedText::of(reader.read<std::string_view>());
  if (!owns(device)) return;
  OfDevice& ids = of(device, reader.rest().size() / sizeof(OfDevice::value_type));
  while (!reader.done()) {
    const auto fingerprint = reader.read<std::uint64_t>();
    remember(ids, fingerprint, reader.read<Seen>());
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
