#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bench/end_to_end/load/traffic.hpp"

namespace tidemark::load {

using Clock = std::chrono::steady_clock;

struct Exchange {
  Clock::time_point due;
  Clock::time_point accepted;
};

struct Replies {
  // One for each upload, laid out as the traffic's senders are.
  std::vector<std::vector<Exchange>> senders;
  std::size_t retries = 0;
};

// Posts every upload to a loopback port, retrying each 503; throws on any other refusal. With no
// rate, a connection sends its next upload as soon as the last is answered.
Replies post(const Traffic& traffic, std::uint16_t port, std::optional<double> uploads_per_second);

}  // namespace tidemark::load
