#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "bench/end_to_end/load/traffic.hpp"

namespace tidemark::load {

struct Replies {
  // One for each upload, in rising order, from when it was due until it was accepted.
  std::vector<std::chrono::steady_clock::duration> delays;
  std::size_t retries = 0;
};

// Posts every upload to a loopback port, retrying each 503; throws on any other refusal. With no
// rate, a connection sends its next upload as soon as the last is answered.
Replies post(const Traffic& traffic, std::uint16_t port, std::optional<double> uploads_per_second);

}  // namespace tidemark::load
