#include "protocols/tcp/opening_line.hpp"

#include <algorithm>
#include <array>

#include "protocols/security/secret_member.hpp"

namespace tidemark {
namespace {

// White space, and the bytes of a byte-order mark.
constexpr std::string_view blanks = " \t\r\n\xEF\xBB\xBF";

bool holds_only(std::string_view text, char wanted) {
  const std::size_t at = text.find_first_not_of(blanks);
  return at != std::string_view::npos && text[at] == wanted && text.find_last_not_of(blanks) == at;
}

std::optional<SecretMember> find_lone_token(std::string_view line) {
  const auto member = SecretMember::find(line, R"("token")");
  const bool is_alone = member && holds_only({line.begin(), member->whole.begin()}, '{') &&
                        holds_only({member->whole.end(), line.end()}, '}');
  return is_alone ? member : std::nullopt;
}

}  // namespace

std::optional<OpeningLine> read_opening_line(std::string_view text, bool is_all) {
  const std::size_t end = text.find('\n', text.find_first_not_of(blanks));
  if (end == std::string_view::npos && !is_all) return std::nullopt;
  const std::string_view line = text.substr(0, end);
  const auto member = find_lone_token(line);
  return member ? OpeningLine{line.size(), member->value()} : OpeningLine{};
}

void hide_tokens(Batch& batch, std::span<const Event> events) {
  for (const Event& event : events) {
    if (event.kind != Event::Kind::invalid) continue;
    const auto member = find_lone_token(batch.text(event.name + 1));
    if (!member) continue;
    const std::size_t size = member->quoted.size() - 2;
    batch.characters.replace(member->quoted.data() + 1 - batch.characters.data(), size, size, '*');
  }
}

bool opens_http_request(std::string_view text) {
  constexpr std::array methods{"GET ",    "HEAD ",    "POST ",    "PUT ",   "PATCH ",
                               "DELETE ", "OPTIONS ", "CONNECT ", "TRACE ", "PRI "};
  return std::ranges::any_of(methods, [&](const char* method) { return text.starts_with(method); });
}

}  // namespace tidemark
