#pragma once

#include <cstddef>
#include <cstdint>

#include "bench/end_to_end/load/encoding.hpp"
#include "bench/end_to_end/load/shape.hpp"
#include "bench/end_to_end/load/totals.hpp"
#include "bench/end_to_end/load/traffic.hpp"

namespace tidemark::load {

// Built beforehand, so that sending takes little from the cores under measurement.
struct Workload {
  Fleet fleet;
  Traffic readings;
  // Empty unless the shape has one.
  Traffic backlog;
  // One from each device, which together close every window.
  Traffic promises;
  Totals totals;
  std::size_t intact_readings = 0;
  std::size_t uncompressed_bytes = 0;
};

Workload build_workload(const Shape& shape, Format format, const std::vector<Query>& queries,
                        std::uint64_t seed);

}  // namespace tidemark::load
