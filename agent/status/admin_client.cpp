#include "agent/status/admin_client.hpp"

#include <fmt/format.h>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "agent/live/client_flags.hpp"
#include "pipeline/text.hpp"

namespace tidemark::status {
namespace {

// Empty if the body is not one of an agent's errors.
std::string error_in(const std::string& body) try {
  return Answer(body).text("error");
} catch (const simdjson::simdjson_error&) {
  return "";
}

}  // namespace

AdminClient::AdminClient(const Url& url, const ClientTls& tls, std::string token_file)
    : token_file_(std::move(token_file)),
      http_(url, {.tls = tls, .headers = [this] { return headers_; }}) {}

Answer AdminClient::ask(std::string_view path, std::string_view parameter, std::string_view value) {
  std::string target(path);
  if (!parameter.empty()) {
    target +=
        fmt::format("?{}={}", parameter, boost::urls::encode(value, boost::urls::unreserved_chars));
  }
  HttpClient::Reply reply = http_.get(target);
  // Not before, or a forgotten https:// would send the token in the clear.
  if (reply.status == 401 && !token_file_.empty() && headers_.empty()) {
    headers_ = authorize_with(token_file_, Port::admin);
    reply = http_.get(target);
  }
  if (reply.status == 200 || (reply.status == 404 && path == "/device")) return Answer(reply.body);
  throw std::runtime_error(explain(reply));
}

std::string AdminClient::explain(const HttpClient::Reply& reply) const {
  const Url& url = http_.url();
  const std::string error = reply.status == 0 ? printable(reply.body) : error_in(reply.body);
  const auto mentions = [&](std::string_view word) {
    return error.find(word) != std::string::npos;
  };
  if (reply.status == 0 && mentions("certificate")) {
    return fmt::format("{}: {}; use a name that it holds, and give its authority as --admin-ca",
                       url.text(), error);
  }
  if (reply.status == 0 && mentions("TLS"))
    return fmt::format("{}: {}; if the port is plain, leave out https://", url.text(), error);
  if (reply.status == 0) {
    return fmt::format(
        "no agent answers at {} ({}); see whether it runs, as with `systemctl status tidemark`, "
        "or give the --admin address that it logged at its start",
        url.authority(), error);
  }
  if (mentions("TLS")) return fmt::format("{}; use --admin https://{}", error, url.authority());
  if (reply.status == 401) {
    return token_file_.empty() ? url.authority() + " needs a token; give --token-file"
                               : url.authority() + " does not know the token in " + token_file_;
  }
  if (!error.empty() && reply.status != 404 && reply.status != 405)
    return fmt::format("{} replies: {}", url.authority(), error);
  return fmt::format("{} is not an agent's admin port (status {}); that is 8472 by default",
                     url.authority(), reply.status);
}

}  // namespace tidemark::status
