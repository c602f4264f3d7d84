#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

namespace tidemark {

// The PEM files of a TLS client. Each may be left empty.
struct ClientTls {
  using Context = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;

  std::string authorities;  // Trusted instead of the system's.
  std::string certificate;
  std::string key;  // If it is not in the certificate's file.

  bool operator==(const ClientTls&) const = default;

  // Reads the files into a context that verifies the server. Throws std::runtime_error.
  [[nodiscard]] Context load() const;
};

}  // namespace tidemark
