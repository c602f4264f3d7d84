#include "protocols/security/sender.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <stdexcept>

namespace tidemark {

Digest digest_of(std::string_view secret) {
  // Fetched once: by name it would cost a locked search for every request.
  static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  Digest digest{};
  if (EVP_Digest(secret.data(), secret.size(), reinterpret_cast<unsigned char*>(digest.data()),
                 nullptr, sha256, nullptr) != 1) {
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
  }
  return digest;
}

DeviceScope::DeviceScope(const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    if (pattern.ends_with('*')) {
      prefixes_.emplace_back(pattern.substr(0, pattern.size() - 1));
    } else {
      ids_.push_back(pattern);
    }
  }
  std::ranges::sort(ids_);
}

bool DeviceScope::contains(std::string_view device) const {
  return std::ranges::binary_search(ids_, device, std::less<>()) ||
         std::ranges::any_of(prefixes_,
                             [&](const std::string& prefix) { return device.starts_with(prefix); });
}

bool Sender::may_write_as(std::string_view device) const {
  const auto allows = [&](const auto& credential) {
    return !credential || !credential->devices || credential->devices->contains(device);
  };
  return allows(token) && allows(certificate);
}

std::string Sender::own_key(std::string_view idempotency_key) const {
  std::string key;
  for (const Credential* credential : {token.get(), certificate.get()}) {
    if (credential != nullptr) key.append(credential->digest.data(), credential->digest.size());
  }
  return key.append(idempotency_key);
}

}  // namespace tidemark
