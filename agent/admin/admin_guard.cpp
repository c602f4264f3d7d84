#include "agent/admin/admin_guard.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/url/authority_view.hpp>

#include "agent/host.hpp"
#include "protocols/http/access.hpp"

namespace tidemark {
namespace {

constexpr std::string_view browser_rules =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Cache-Control: no-store\r\n";

std::optional<Response> check_token(const Request& request, const TokenTable& tokens) {
  if (request.path() == "/healthz" || request.path() == "/readyz") return std::nullopt;
  const auto token = find_token(request, tokens);
  if (!token) return unauthorized();
  if (tokens.opens_admin_port(*token)) return std::nullopt;
  return Response::error(403, "this token is for uploads; use one that is marked admin");
}

}  // namespace

AdminGuard::AdminGuard(const std::optional<Address>& address) : own_names_{"localhost"} {
  if (address && !address->is_loopback())
    own_names_.insert(own_names_.end(), {address->host, host_name(), host_name() + ".local"});
}

// A web page can have a name of its own resolve to this agent, but not an address. The port is not
// compared, as a tunnel has its own.
bool AdminGuard::is_own_host(std::string_view host) const {
  if (host.empty()) return true;  // Some probes send none; every browser does.
  const auto authority = boost::urls::parse_authority(host);
  if (!authority || authority->has_userinfo()) return false;
  const std::string name = authority->host();
  return authority->host_type() != boost::urls::host_type::name ||
         std::ranges::any_of(own_names_,
                             [&](const auto& own) { return boost::iequals(own, name); });
}

std::optional<Response> AdminGuard::refuse(Request& request, const TokenTable* tokens) const {
  request.reply_headers = browser_rules;
  // With tokens any name will do: a browser gives a token only to the name that it was typed for.
  if (tokens == nullptr && !is_own_host(request.host)) {
    return Response::error(403,
                           "the Host header is not this agent's; use its IP address or localhost, "
                           "or serve --admin off loopback with --token-file");
  }
  if (!request.origin.empty() && !request.origin_is_host())
    return Response::error(403, "this request comes from a web page of another origin");
  if (tokens != nullptr) {
    if (auto refusal = check_token(request, *tokens)) return refusal;
  }
  if (request.method == "GET" || request.method == "HEAD") return std::nullopt;
  return Response::error(405, "this is the admin port, which takes only GET",
                         "Allow: GET, HEAD\r\n");
}

}  // namespace tidemark
