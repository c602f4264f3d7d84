#pragma once

#include <algorithm>

#include "pipeline/bytes.hpp"

namespace tidemark {

// How --max-memory is shared out, so that all the worst cases fit at once.
struct MemoryPlan {
  static constexpr std::uint64_t least_bytes = 64 * MiB;

  // A body may take this many times its size while it is inflated, indexed and decoded.
  static constexpr std::uint64_t body_growth = 11;
  static constexpr std::uint64_t bytes_per_connection = 8 * KiB;
  static constexpr std::uint64_t bytes_per_tls_connection = 28 * KiB;

  static std::uint64_t default_body_bytes(std::uint64_t total) {
    return std::min<std::uint64_t>(16 * MiB, total / 32);
  }
  static std::uint64_t largest_body_bytes(std::uint64_t total) { return total / 24; }
  static std::uint64_t largest_token_file_bytes(std::uint64_t total) { return total / 128; }

  MemoryPlan(std::uint64_t total, std::uint64_t body_bytes, std::uint64_t post_bytes,
             std::uint32_t threads, bool uses_tls, bool uses_mqtt)
      : buffers(total / 8), decoding(total / 32), in_flight(total / 16) {
    const std::uint64_t program = 10 * MiB + threads * MiB / 4;
    const std::uint64_t posts =
        4 * post_bytes;  // Being filled, compressed, sent and looked ahead in.
    const std::uint64_t message = uses_mqtt ? 2 * body_bytes : 0;  // Its buffer doubles.
    std::uint64_t taken =
        program + posts + message + buffers + decoding + in_flight + body_growth * body_bytes;
    // As many with TLS as without, unless that would leave too little for windows.
    const std::uint64_t each = uses_tls ? bytes_per_tls_connection : bytes_per_connection;
    const std::uint64_t spare = total - std::min(total, taken + total / 8);
    connections = std::clamp(spare / each, total / 12 / each, total / 12 / bytes_per_connection);
    taken += connections * each;
    // The rest, less what the allocator holds beyond it.
    state = std::max(total - std::min(total, taken), total / 8) / 8 * 7;
  }

  std::uint64_t buffers;
  std::uint64_t decoding;
  std::uint64_t in_flight;
  std::uint64_t connections = 0;  // A count.
  std::uint64_t state = 0;
};

}  // namespace tidemark
