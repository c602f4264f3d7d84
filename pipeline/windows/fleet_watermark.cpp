#include "pipeline/windows/fleet_watermark.hpp"

#include <boost/multi_index/hashed_index.hpp>
#include <boost/multi_index/key.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index/sequenced_index.hpp>
#include <boost/multi_index_container.hpp>
#include <cmath>

namespace tidemark {
namespace {

namespace multi = boost::multi_index;

constexpr std::uint64_t bytes_per_device = 160;

}  // namespace

struct FleetWatermark::Devices {
  multi::multi_index_container<
      Heard,
      multi::indexed_by<multi::sequenced<>,
                        multi::hashed_unique<multi::key<&Heard::device>, TextHash, TextEqual>,
                        multi::ranked_non_unique<multi::key<&Heard::watermark>>>>
      by_recency;

  auto& by_id() { return by_recency.get<1>(); }
  auto& by_watermark() { return by_recency.get<2>(); }
};

FleetWatermark::FleetWatermark(const Query& query, std::uint64_t most_bytes)
    : query_(query), most_bytes_(most_bytes), devices_(std::make_unique<Devices>()) {}

FleetWatermark::~FleetWatermark() = default;

void FleetWatermark::hear(HashedText device, const UploadTimes& times, Duration now) {
  const Time reached = times.watermark(query_.max_delay);
  auto& by_id = devices_->by_id();
  const auto known = by_id.find(device);
  if (known == by_id.end()) {
    if (bytes_ < most_bytes_) restore({std::string(device.text), reached, now, times.newest});
    return;
  }
  by_id.modify(known, [&](Heard& heard) {
    heard.watermark = std::max(heard.watermark, reached);
    heard.at = now;
    heard.newest = std::max(heard.newest, times.newest);
  });
  auto& by_recency = devices_->by_recency;
  by_recency.relocate(by_recency.end(), by_recency.project<0>(known));
}

void FleetWatermark::move_to(const Clock& clock) {
  if (!clock.started()) {
    time = std::max(time, reached_by_enough());
    return;
  }
  if (next_lapse() <= clock.elapsed) raise(clock.wall - 1ms);
  for (auto& by_recency = devices_->by_recency; next_lapse() <= clock.elapsed;
       by_recency.pop_front()) {
    bytes_ -= bytes_per_device + by_recency.front().device.size();
  }
  raise(clock.wall);
}

void FleetWatermark::raise(Time wall) {
  time = std::max(time, std::clamp(reached_by_enough(), wall - query_.max_lag, wall));
}

Duration FleetWatermark::may_reach(Time target, Time wall_at_zero) const {
  const Duration on_the_clock = target - wall_at_zero;
  if (reached_by_enough() >= target) return on_the_clock;
  return std::clamp(next_lapse(), on_the_clock, on_the_clock + query_.max_lag);
}

Time FleetWatermark::reached_by_enough() const {
  const auto& ranked = devices_->by_watermark();
  if (ranked.empty()) return long_ago;
  // Less a little, as 0.07 * 100 is over 7.
  const double wanted = std::ceil(query_.completeness * static_cast<double>(ranked.size()) - 1e-9);
  const auto enough = std::max<std::size_t>(1, static_cast<std::size_t>(std::abs(wanted)));
  return ranked.nth(ranked.size() - enough)->watermark;
}

Duration FleetWatermark::next_lapse() const {
  const auto& by_recency = devices_->by_recency;
  return by_recency.empty() ? forever : by_recency.front().at + query_.max_lag + 1ms;
}

double FleetWatermark::completeness(Time end) const {
  if (query_.by_arrival) return end <= time ? 1 : 0;
  const auto& ranked = devices_->by_watermark();
  if (ranked.empty()) return 0;
  return static_cast<double>(ranked.size() - ranked.lower_bound_rank(end)) /
         static_cast<double>(ranked.size());
}

std::size_t FleetWatermark::devices() const { return devices_->by_recency.size(); }

const FleetWatermark::Heard* FleetWatermark::find(std::string_view device) const {
  const auto known = devices_->by_id().find(device);
  return known == devices_->by_id().end() ? nullptr : &*known;
}

std::vector<std::string> FleetWatermark::furthest_behind(std::size_t count) const {
  const auto& ranked = devices_->by_watermark();
  std::vector<std::string> lowest;
  for (auto next = ranked.upper_bound(long_ago); next != ranked.end() && lowest.size() < count;
       ++next)
    lowest.push_back(next->device);
  return lowest;
}

void FleetWatermark::for_each(const std::function<void(const Heard&)>& visit) const {
  std::ranges::for_each(devices_->by_recency, visit);
}

void FleetWatermark::restore(Heard heard) {
  bytes_ += bytes_per_device + heard.device.size();
  devices_->by_recency.push_back(std::move(heard));
}

void FleetWatermark::reset() {
  devices_->by_recency.clear();
  bytes_ = 0;
  time = long_ago;
}

}  // namespace tidemark
