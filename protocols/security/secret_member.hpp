#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

// A member of a JSON object whose value is a token. It is found without parsing the text around
// it, which may be broken, and comes from a sender who has proved nothing yet.
struct SecretMember {
  std::string_view whole;   // From the key's first quote to the value's last.
  std::string_view quoted;  // The value as written.

  // The first in `text`, at any depth. `quoted_key` has its quotes.
  static std::optional<SecretMember> find(std::string_view text, std::string_view quoted_key);
  // Empty if an escape is broken, or it is too long to be a token.
  [[nodiscard]] std::string value() const;
};

}  // namespace tidemark
