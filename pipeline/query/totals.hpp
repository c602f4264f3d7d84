#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "pipeline/sketch/distinct_sketch.hpp"
#include "pipeline/sketch/quantile_sketch.hpp"
#include "pipeline/time.hpp"

namespace tidemark {

// How much a query's aggregates need to know of its readings. Each includes those before it.
enum class Depth : std::uint8_t { basic, details, quantiles };

// One reading, as one query sees it.
struct Reading {
  Time time;
  double value = 0;
  bool has_value = false;
  Depth depth = Depth::basic;
  std::span<const std::uint64_t> distinct;  // A hash for each distinct field; 0 if it is absent.
};

// Welford's method, on differences from the first value so that a large one costs no precision.
struct Spread {
  double origin = 0;
  double mean = 0;
  double squares = 0;
};

struct TimedValue {
  Time time;
  double value = 0;
};

// What only some queries pay for.
struct Details {
  Spread spread;
  TimedValue first{never};
  TimedValue last{long_ago};
  QuantileSketch quantiles;
  std::vector<DistinctSketch> distinct;

  static void stored_fields(auto& of, auto& archive) {
    archive(of.spread, of.first, of.last, of.quantiles, of.distinct);
  }
};

// The running state behind every aggregate of one window.
class Totals {
 public:
  Totals() = default;
  Totals(Totals&&) noexcept = default;
  Totals& operator=(Totals&&) noexcept = default;
  Totals(const Totals& other) { add(other); }

  void add(const Reading& reading) {
    if (reading.depth != Depth::basic) add_details(reading);
    ++readings;
    if (!reading.has_value) return;
    ++values;
    sum += reading.value;
    min = std::min(min, reading.value);
    max = std::max(max, reading.value);
  }

  // As if its readings came after these.
  void add(const Totals& other) {
    if (other.details) add_details(other);
    readings += other.readings;
    values += other.values;
    sum += other.sum;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }

  [[nodiscard]] std::size_t heap_bytes() const { return details ? details_bytes() : 0; }

  static void stored_fields(auto& of, auto& archive) {
    archive(of.sum, of.min, of.max, of.readings, of.values, of.details);
  }

  double sum = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  std::uint64_t readings = 0;
  std::uint64_t values = 0;
  std::unique_ptr<Details> details;

 private:
  void add_details(const Reading& reading);
  void add_details(const Totals& other);
  void add_values(const Spread& spread, std::uint64_t count, TimedValue first, TimedValue last);
  [[nodiscard]] std::size_t details_bytes() const;
};

}  // namespace tidemark
