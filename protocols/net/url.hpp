#pragma once

#include <vector>

#include "protocols/net/address.hpp"

namespace tidemark {

// A protocol, which is spoken over TLS when an `s` follows its name.
struct Scheme {
  std::string_view name;
  std::uint16_t port;
  std::uint16_t tls_port;
};

inline constexpr Scheme http_scheme{"http", 80, 443};
inline constexpr Scheme mqtt_scheme{"mqtt", 1883, 8883};

struct Url {
  std::string origin;  // The scheme, the host and any port, as given.
  Address address;
  bool uses_tls = false;
  std::string target;  // The path and the query. Either may hold a secret.

  // Throws std::invalid_argument, which does not quote the text.
  static Url parse(const std::string& text, const Scheme& scheme = http_scheme);

  // For messages.
  [[nodiscard]] const std::string& text() const { return origin; }
  [[nodiscard]] std::string authority() const { return origin.substr(origin.rfind('/') + 1); }
  // Decoded.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> parameters() const;
};

}  // namespace tidemark
