#pragma once

#include <optional>

#include "agent/flags/flag_set.hpp"
#include "protocols/net/address.hpp"
#include "protocols/security/tls_context.hpp"

namespace tidemark {

// Secrets are only ever named by their files, as anyone can read a process's arguments.
struct SecurityOptions {
  std::string token_file;
  std::uint64_t largest_token_file_bytes = 0;
  TlsSettings tls;
  bool allow_anonymous = false;
  std::vector<std::string> allowed_origins;

  [[nodiscard]] bool uses_tls() const { return !tls.certificate.empty(); }
};

// `options` must outlive `flags`.
void add_security_flags(FlagSet& flags, SecurityOptions& options);

// Each throws UsageError.
void check_tls_flags(const TlsSettings& tls);
void check_exposure(const std::string& flag, const std::optional<Address>& address,
                    const SecurityOptions& options);

}  // namespace tidemark
