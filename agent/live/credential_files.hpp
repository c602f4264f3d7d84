#pragma once

#include "agent/live/security_options.hpp"
#include "protocols/security/credentials.hpp"

namespace tidemark {

// The tokens and certificates, as they were last read whole.
class CredentialFiles {
 public:
  // Throws UsageError if a file is unusable.
  explicit CredentialFiles(const SecurityOptions& options);

  // A bad file leaves what it held before in force, and the log says why.
  void reload();

  [[nodiscard]] Credentials for_senders() const { return {tokens_, tls_}; }
  // Probes and people have no client certificates.
  [[nodiscard]] Credentials for_admin() const { return {tokens_, admin_tls_}; }

 private:
  void read_tokens();
  void read_certificates();

  const SecurityOptions& options_;
  std::shared_ptr<const TokenTable> tokens_;
  std::shared_ptr<const TlsContext> tls_;
  std::shared_ptr<const TlsContext> admin_tls_;
};

// Runs `read`, and logs why if it throws.
void reload_or_keep(std::string_view what, const std::function<void()>& read);

}  // namespace tidemark
