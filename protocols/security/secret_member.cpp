#include "protocols/security/secret_member.hpp"

#include <simdjson.h>

#include <cstring>

#include "protocols/security/token_table.hpp"

namespace tidemark {
namespace {

// Moves past white space and then `wanted`, if that is next.
bool skip(std::string_view& text, char wanted) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

std::optional<SecretMember> SecretMember::find(std::string_view text, std::string_view quoted_key) {
  const char* const end = text.data() + text.size();
  // Not string_view::find, which would stop at every quote.
  while (const auto* key = static_cast<const char*>(
             ::memmem(text.data(), text.size(), quoted_key.data(), quoted_key.size()))) {
    text = {key + quoted_key.size(), end};
    if (!skip(text, ':') || !skip(text, '"')) continue;
    std::size_t size = 0;
    while (size < text.size() && text[size] != '"') size += text[size] == '\\' ? 2 : 1;
    const char* const after = text.data() + std::min(size + 1, text.size());
    return SecretMember{{key, after}, {text.data() - 1, after}};
  }
  return std::nullopt;
}

std::string SecretMember::value() const {
  constexpr std::size_t longest_escape = 6;
  if (quoted.size() > longest_escape * (longest_token_bytes + 1)) return {};
  simdjson::dom::parser parser;
  std::string_view text;
  const bool is_broken = parser.parse(quoted.data(), quoted.size()).get(text) != simdjson::SUCCESS;
  return is_broken ? "" : std::string(text);
}

}  // namespace tidemark
