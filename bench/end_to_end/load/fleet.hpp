// The simulated fleet: each device reports four series once a second.
#pragma once

#include <fmt/core.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tidemark::load {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

inline constexpr std::array<std::string_view, 4> series_names{"temperature", "humidity",
                                                              "power.voltage", "power.current"};

struct Reading {
  std::size_t series = 0;
  std::int64_t hundredths = 0;
};

struct Record {
  std::size_t device = 0;
  Time time;
  std::span<const Reading> readings;
  // Drawn whether or not an encoding uses them, so that all encodings carry the same readings.
  std::array<std::uint64_t, 2> random_bits{};

  [[nodiscard]] std::uint64_t user() const { return random_bits[0] % 10'000; }
};

inline std::string device_name(std::size_t device) { return fmt::format("dev-{:06}", device); }

}  // namespace tidemark::load
