#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

namespace tidemark {

// Paths of PEM files.
struct TlsSettings {
  std::string certificate;
  std::string key;
  std::string client_ca;  // Empty to ask for no client certificates.
  bool ties_devices = false;
};

// A server's certificate, and whom it trusts. It never changes, so all threads can share it.
class TlsContext {
 public:
  // Throws std::runtime_error, which names the flag and the file.
  explicit TlsContext(const TlsSettings& settings);

  [[nodiscard]] SSL_CTX* get() const { return context_.get(); }
  [[nodiscard]] bool ties_devices() const { return ties_devices_; }

 private:
  void require_client_certificates(const std::string& authorities);

  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context_;
  bool ties_devices_;
};

// Why OpenSSL last failed on this thread, if it says. Clears its queue of errors.
std::string take_tls_error(const char* otherwise = "the connection was cut");

}  // namespace tidemark
