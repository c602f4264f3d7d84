#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace tidemark {

// The running state behind every aggregate of one window.
struct Totals {
  double sum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  std::uint32_t readings = 0;
  std::uint32_t values = 0;

  void add_valueless() { ++readings; }
  void add(double value) {
    ++readings;
    ++values;
    sum += value;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  [[nodiscard]] bool full() const { return readings == std::numeric_limits<std::uint32_t>::max(); }
};

struct Aggregate {
  std::string_view name;
  // Not finite when there is no result: the window has no values, or they overflowed.
  double (*result)(const Totals&);
};

std::span<const Aggregate> all_aggregates();

// Null for an unknown name.
const Aggregate* find_aggregate(std::string_view name);

}  // namespace tidemark
