#pragma once

#include <vector>

#include "pipeline/windows/results.hpp"

namespace tidemark {

// What one query made of a reading. An invalid record stands for one reading.
enum class Fate : std::uint8_t {
  counted,
  duplicate,
  filtered,
  invalid,  // From here on as `Reason`.
  future,
  too_old,
  late,
  over_limit,
};

inline constexpr std::array<std::string_view, 8> fate_names{
    "counted", "duplicate", "filtered", "invalid", "future", "too_old", "late", "over_limit"};

constexpr Fate fate_of(Reason reason) {
  constexpr int shift = static_cast<int>(Fate::invalid) - static_cast<int>(Reason::invalid);
  return reason == Reason::none ? Fate::counted
                                : static_cast<Fate>(static_cast<int>(reason) + shift);
}

// A count for each value of an enumeration.
template <typename Enum, std::size_t values>
struct CountsBy : std::array<std::uint64_t, values> {
  std::uint64_t& operator[](Enum value) { return this->at(static_cast<std::size_t>(value)); }
  std::uint64_t operator[](Enum value) const { return this->at(static_cast<std::size_t>(value)); }

  void merge(const CountsBy& other) {
    for (std::size_t value = 0; value < values; ++value) this->at(value) += other.at(value);
  }
  [[nodiscard]] std::uint64_t total() const {
    std::uint64_t sum = 0;
    for (const std::uint64_t count : *this) sum += count;
    return sum;
  }
};

using Fates = CountsBy<Fate, fate_names.size()>;
using ReasonCounts = CountsBy<Reason, reason_names.size()>;
using PaneCounts = CountsBy<Timing, timing_names.size()>;

struct QueryStats {
  Fates readings{};
  PaneCounts panes{};
  std::uint64_t evictions = 0;

  std::uint64_t devices = 0;
  std::uint64_t series = 0;
  std::uint64_t windows = 0;
  std::uint64_t state_bytes = 0;
  Time fleet_watermark = long_ago;

  void merge(const QueryStats& other);
};

// Of one lane, or of all. Once every lane has applied the same batches, each query's `readings` add
// up to `received`.
struct ShardStats {
  std::uint64_t received = 0;
  std::vector<QueryStats> queries;
  ReasonCounts side_records{};
  std::uint64_t duplicate_readings = 0;
  std::uint64_t forwarded = 0;

  std::uint64_t state_bytes = 0;  // With the ids.
  Duration ids_dropped_through = -forever;
  Duration next_timer = forever;

  void merge(const ShardStats& other);
  // Summed, but for the devices, which are those of the query that knows most.
  [[nodiscard]] QueryStats of_all_queries() const;
};

}  // namespace tidemark
