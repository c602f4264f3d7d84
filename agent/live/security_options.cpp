#include "agent/live/security_options.hpp"

#include <fmt/format.h>

#include <boost/url/parse.hpp>

#include "agent/flags/values.hpp"

namespace tidemark {
namespace {

// As a browser writes it: with no slash at the end, and no default port.
std::string parse_origin(const std::string& text) {
  if (text == "*" || text == "null") return text;
  const auto url = boost::urls::parse_absolute_uri(text);
  if (!url || url->host().empty() || url->has_userinfo() || url->path().size() > 1 ||
      url->has_query() || text.find('*') != std::string::npos) {
    throw std::invalid_argument(
        "an origin is SCHEME://HOST[:PORT], such as https://app.example.com");
  }
  const bool has_own_port =
      url->has_port() &&
      url->port() != (url->scheme_id() == boost::urls::scheme::https ? "443" : "80");
  return std::string(url->scheme()) + "://" +
         std::string(has_own_port ? url->encoded_host_and_port() : url->encoded_host());
}

}  // namespace

void add_security_flags(FlagSet& flags, SecurityOptions& options) {
  flags.group("Security (SIGHUP reloads the files)");
  flags.add_file("--token-file",
                 "Senders need one of these: TOKEN [devices=ID,PREFIX*] on each line",
                 options.token_file);
  flags.add_file("--tls-cert", "Serve only TLS, with this certificate and its chain",
                 options.tls.certificate);
  flags.add_file("--tls-key", "The certificate's key", options.tls.key);
  flags.add_file("--tls-client-ca", "Senders need a certificate from one of these authorities",
                 options.tls.client_ca);
  flags.add_switch("--tls-tie-devices", "A client certificate writes only as the devices it names",
                   options.tls.ties_devices);
  flags.add_switch("--allow-anonymous",
                   "Allow a listener off loopback, open to all who can reach it",
                   options.allow_anonymous);
  flags.add_repeated("--allow-origin", "ORIGIN", "Take uploads from web pages of this origin, or *",
                     [&](const std::string& text) {
                       for (const std::string& origin : parse_list(text))
                         options.allowed_origins.push_back(parse_origin(origin));
                     });
}

void check_tls_flags(const TlsSettings& tls) {
  if (tls.certificate.empty() != tls.key.empty())
    throw UsageError("--tls-cert and --tls-key need each other");
  if (!tls.client_ca.empty() && tls.certificate.empty())
    throw UsageError("--tls-client-ca needs --tls-cert and --tls-key");
  if (tls.ties_devices && tls.client_ca.empty())
    throw UsageError("--tls-tie-devices needs --tls-client-ca");
}

void check_exposure(const std::string& flag, const std::optional<Address>& address,
                    const SecurityOptions& options) {
  const bool takes_certificates = flag != "--admin";
  if (!address || address->is_loopback() || options.allow_anonymous ||
      !options.token_file.empty() || (takes_certificates && !options.tls.client_ca.empty())) {
    return;
  }
  throw UsageError(
      fmt::format("{} {} is open to the network, with no credentials; give --token-file{}, or add "
                  "--allow-anonymous if that is meant",
                  flag, address->text(), takes_certificates ? " or --tls-client-ca" : ""));
}

}  // namespace tidemark
