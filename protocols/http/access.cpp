#include "protocols/http/access.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "pipeline/text.hpp"

namespace tidemark {
namespace {

// Empty if it is not base64.
std::string decode_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  bytes.resize(std::max<std::ptrdiff_t>(size - std::ranges::count(text, '='), 0));
  return bytes;
}

// The token is both as `user:password`, or either alone: Segment sends it as the user.
std::shared_ptr<const Credential> find_pair(std::string_view pair, const TokenTable& tokens) {
  std::string_view password = pair;
  const std::string_view user = take_until(':', password);
  std::shared_ptr<const Credential> found;
  // All are tried, so that the time does not tell which one matched.
  for (const std::string_view candidate : {user, password, pair}) {
    if (auto credential = tokens.find(digest_of(candidate))) found = std::move(credential);
  }
  return found;
}

// By a name, a page could have its own host resolve to this agent and pass for its own.
bool is_own_origin(const Request& request) {
  const std::string_view host = request.host;
  const std::string_view name = host.substr(0, host.find(':'));
  const bool is_address =
      host.starts_with('[') || name.find_first_not_of("0123456789.") == std::string_view::npos;
  return (is_address || name == "localhost") && request.origin_is_host();
}

}  // namespace

bool offers_token(const Request& request) {
  return !request.authorization.empty() || !request.parameter("token").value_or("").empty() ||
         !request.parameter("p").value_or("").empty();
}

std::shared_ptr<const Credential> find_token(const Request& request, const TokenTable& tokens) {
  const std::string_view header = request.authorization;
  if (header.empty()) {
    if (const auto token = request.parameter("token").value_or(""); !token.empty())
      return tokens.find(digest_of(token));
    return find_pair(
        request.parameter("u").value_or("") + ':' + request.parameter("p").value_or(""), tokens);
  }
  const std::string_view scheme = header.substr(0, header.find(' '));
  const std::string_view value =
      header.substr(std::min(header.find_first_not_of(' ', scheme.size()), header.size()));
  if (boost::iequals(scheme, "Bearer")) return tokens.find(digest_of(value));
  if (boost::iequals(scheme, "Token")) return find_pair(value, tokens);
  return boost::iequals(scheme, "Basic") ? find_pair(decode_base64(value), tokens) : nullptr;
}

Response unauthorized() {
  return Response::error(
      401, "the token is missing or wrong; send one from --token-file as Authorization: Bearer",
      "WWW-Authenticate: Basic realm=\"tidemark\"\r\nWWW-Authenticate: Bearer\r\n");
}

std::optional<Response> check_origin(Request& request, const std::vector<std::string>& allowed) {
  if (request.origin.empty()) return std::nullopt;
  if (std::ranges::none_of(allowed, [&](const std::string& origin) {
        return origin == "*" || boost::iequals(origin, request.origin);
      })) {
    if (is_own_origin(request)) return std::nullopt;
    return Response::error(403,
                           "this request comes from a web page of another origin; those that "
                           "may send uploads are named by --allow-origin");
  }
  // sendBeacon always counts as having credentials, which rules out the answer `*`.
  request.reply_headers = "Access-Control-Allow-Origin: " + request.origin +
                          "\r\nAccess-Control-Allow-Credentials: true\r\n"
                          "Access-Control-Expose-Headers: Retry-After\r\nVary: Origin\r\n";
  if (request.method != "OPTIONS") return std::nullopt;
  if (!request.asked_headers.empty())
    request.reply_headers += "Access-Control-Allow-Headers: " + request.asked_headers + "\r\n";
  return Response{204, "",
                  "Access-Control-Allow-Methods: GET, POST\r\nAccess-Control-Max-Age: 7200\r\n"
                  "Access-Control-Allow-Private-Network: true\r\n"};
}

}  // namespace tidemark
