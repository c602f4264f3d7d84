#pragma once

#include <cstdint>

namespace tidemark {

// What this process takes of the host. Each is zero if /proc does not tell.
struct ProcessUsage {
  double cpu_seconds = 0;
  std::uint64_t resident_bytes = 0;
  std::uint64_t open_descriptors = 0;
  std::uint64_t most_descriptors = 0;

  static ProcessUsage measure();
};

}  // namespace tidemark
