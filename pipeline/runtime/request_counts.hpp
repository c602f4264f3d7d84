#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace tidemark {

enum class Protocol : std::uint8_t { http, tcp, mqtt };
inline constexpr std::array<std::string_view, 3> protocol_names{"http", "tcp", "mqtt"};

enum class Verdict : std::uint8_t { accepted, invalid, unauthorized, too_large, unavailable };
inline constexpr std::array<std::string_view, 5> verdict_names{
    "accepted", "invalid", "unauthorized", "too_large", "unavailable"};

// What the front ends made of HTTP requests, TCP connections and MQTT messages. For any thread.
class RequestCounts {
 public:
  void add(Protocol protocol, Verdict verdict);

  [[nodiscard]] std::uint64_t count(std::size_t protocol, std::size_t verdict) const {
    return counts_.at(protocol).at(verdict);
  }

 private:
  using Counts = std::array<std::atomic<std::uint64_t>, verdict_names.size()>;
  std::array<Counts, protocol_names.size()> counts_{};
};

}  // namespace tidemark
