#include "bench/end_to_end/load/delays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <string_view>
#include <unordered_map>

namespace tidemark::load {

Delays reply_delays(const Replies& replies, Clock::time_point from, Clock::time_point to) {
  Delays delays;
  for (const auto& [due, accepted] : replies.senders | std::views::join) {
    if (from <= due && due <= to) delays.push_back(accepted - due);
  }
  return delays;
}

Delays result_delays(const Workload& workload, const Replies& replies) {
  constexpr std::chrono::seconds default_max_delay{5};
  std::unordered_map<std::string_view, std::size_t> senders;
  for (const std::string& device : workload.fleet.devices) senders.emplace(device, senders.size());

  Delays delays;
  for (const Totals::FirstPane& pane : workload.totals.first_panes()) {
    const std::size_t sender = senders.at(pane.device);
    const Uploads& uploads = workload.readings.senders.at(sender);
    const auto closing =
        std::ranges::lower_bound(uploads, pane.end + default_max_delay, {}, &Upload::newest);
    if (closing == uploads.end()) continue;
    const auto turn = static_cast<std::size_t>(closing - uploads.begin());
    delays.push_back(pane.arrival - replies.senders.at(sender).at(turn).due);
    if (delays.back() < Clock::duration::zero()) {
      throw std::runtime_error("a window was sent before the upload that closes it");
    }
  }
  return delays;
}

std::string summarize(Delays delays) {
  if (delays.empty()) throw std::runtime_error("there was nothing to time");
  std::ranges::sort(delays);
  const auto percentile = [&](std::size_t percent) {
    return seconds(delays[(delays.size() * percent - 1) / 100]);
  };
  return fmt::format(R"({{"count":{},"p50":{},"p99":{},"worst":{}}})", delays.size(),
                     percentile(50), percentile(99), percentile(100));
}

double seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace tidemark::load
