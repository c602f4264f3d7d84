#include "agent/live/credential_files.hpp"

#include <spdlog/spdlog.h>

#include "agent/flags/text_file.hpp"
#include "protocols/security/token_table.hpp"

namespace tidemark {

CredentialFiles::CredentialFiles(const SecurityOptions& options) : options_(options) {
  try {
    read_tokens();
    read_certificates();
  } catch (const std::runtime_error& error) {
    throw UsageError(error.what());
  }
}

void CredentialFiles::reload() {
  reload_or_keep("tokens", [this] { read_tokens(); });
  reload_or_keep("certificates", [this] { read_certificates(); });
}

void CredentialFiles::read_tokens() {
  const std::string& path = options_.token_file;
  if (path.empty()) return;
  try {
    tokens_ =
        std::make_shared<const TokenTable>(read_text_file(path, options_.largest_token_file_bytes));
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error("--token-file " + path + ": " + error.what());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("--token-file: ") + error.what());
  }
}

void CredentialFiles::read_certificates() {
  if (!options_.uses_tls()) return;
  auto fresh = std::make_shared<const TlsContext>(options_.tls);
  admin_tls_ =
      std::make_shared<const TlsContext>(TlsSettings{options_.tls.certificate, options_.tls.key});
  tls_ = std::move(fresh);
}

void reload_or_keep(std::string_view what, const std::function<void()>& read) {
  try {
    read();
  } catch (const std::exception& error) {
    spdlog::error("keeping the old {}: {}", what, error.what());
  }
}

}  // namespace tidemark
