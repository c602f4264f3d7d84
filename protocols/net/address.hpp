#pragma once

#include <cstdint>
#include <string>

namespace tidemark {

// HOST:PORT, with an IPv6 host in brackets.
struct Address {
  std::string host;
  std::uint16_t port = 0;

  // Throws std::invalid_argument.
  static Address parse(const std::string& text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_loopback() const;
};

}  // namespace tidemark
