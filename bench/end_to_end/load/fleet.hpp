// The simulated fleet: each device reports each of its series once a second.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/end_to_end/load/shape.hpp"

namespace tidemark::load {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;
using RandomBits = std::array<std::uint64_t, 2>;

// Readings, records and totals hold views of these names.
struct Fleet {
  std::vector<std::string> devices;
  std::vector<std::string> series;
};

struct Reading {
  std::string_view series;
  std::optional<std::int64_t> hundredths;
};

struct Record {
  std::string_view device;
  Time time;
  std::span<const Reading> readings;
  // Drawn whether or not an encoding uses them, so that all encodings carry the same readings.
  RandomBits random_bits{};
  bool is_broken = false;

  [[nodiscard]] std::uint64_t user() const { return random_bits[0] % 10'000; }
};

// The device with a backlog, if there is one, comes last.
Fleet name_fleet(const Shape& shape, std::uint64_t seed);

std::string uuid(RandomBits bits);

}  // namespace tidemark::load
