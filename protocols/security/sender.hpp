#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tidemark {

using Digest = std::array<char, 32>;

// SHA-256.
Digest digest_of(std::string_view secret);

// The devices that a credential is tied to.
class DeviceScope {
 public:
  // Each is an id; or, if it ends with `*`, all that begin so.
  explicit DeviceScope(const std::vector<std::string>& patterns);

  [[nodiscard]] bool contains(std::string_view device) const;

 private:
  std::vector<std::string> ids_;  // Sorted. A hash set would be large for the usual single id.
  std::vector<std::string> prefixes_;
};

// A token or a client certificate, once it has been checked. It holds no secret.
struct Credential {
  Digest digest{};
  std::optional<DeviceScope> devices;  // Nothing for any device.
  bool is_admin = false;
};

// What a sender has proved. Either part is null where it was not asked for.
struct Sender {
  std::shared_ptr<const Credential> token;
  std::shared_ptr<const Credential> certificate;

  // Null if it may write as any device.
  [[nodiscard]] const Sender* if_tied() const {
    return (token && token->devices) || (certificate && certificate->devices) ? this : nullptr;
  }
  [[nodiscard]] bool may_write_as(std::string_view device) const;
  // So that one sender's Idempotency-Keys cannot make duplicates of another's uploads.
  [[nodiscard]] std::string own_key(std::string_view idempotency_key) const;
};

}  // namespace tidemark
