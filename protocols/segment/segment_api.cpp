#include "protocols/segment/segment_api.hpp"

#include <algorithm>

#include "protocols/security/secret_member.hpp"

namespace tidemark {
namespace {

// Overwrites the next write key in `rest`, moves past it, and returns it as it was written.
std::optional<std::string> take_next(std::span<char>& rest) {
  const auto member = SecretMember::find({rest.data(), rest.size()}, R"("writeKey")");
  if (!member) return std::nullopt;
  std::string quoted(member->quoted);
  const std::size_t begin = member->quoted.data() + 1 - rest.data();
  const std::size_t end = begin + member->quoted.size() - 1;
  std::ranges::fill(rest.subspan(begin, std::max(end - 1, begin) - begin), '*');
  rest = rest.subspan(end);
  return quoted;
}

}  // namespace

std::optional<std::string_view> segment_call_type(std::string_view path) {
  constexpr std::string_view prefix = "/v1/";
  if (!path.starts_with(prefix)) return std::nullopt;
  const std::string_view call = path.substr(prefix.size());
  const auto is = [&](std::string_view name) { return call == name || call == name.substr(0, 1); };
  if (is("batch") || call == "import") return "";
  for (const std::string_view type : {"track", "identify", "page", "screen", "group", "alias"}) {
    if (is(type)) return type;
  }
  return std::nullopt;
}

std::shared_ptr<const Credential> take_write_key(std::span<char> body, const TokenTable* tokens) {
  // An app's own properties may have the name too. Only two count, or one body could try thousands.
  const auto first = take_next(body);
  auto last = first;
  while (auto next = take_next(body)) last = std::move(next);
  if (tokens == nullptr || !first || !last) return nullptr;
  const auto find = [&](std::string_view quoted) {
    return tokens->find(digest_of(SecretMember{{}, quoted}.value()));
  };
  const auto credential = find(*last);
  return credential ? credential : find(*first);
}

}  // namespace tidemark
