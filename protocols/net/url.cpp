#include "protocols/net/url.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <boost/url/parse.hpp>
#include <stdexcept>

namespace tidemark {

Url Url::parse(const std::string& text, const Scheme& scheme) {
  // Manuals show queries with spaces, as curl and browsers take them.
  const std::string encoded = boost::replace_all_copy(boost::trim_copy(text), " ", "%20");
  const auto url = boost::urls::parse_absolute_uri(encoded);
  const std::string name = url ? boost::to_lower_copy(std::string(url->scheme())) : "";
  const bool uses_tls = name == std::string(scheme.name) + 's';
  if ((!uses_tls && name != scheme.name) || url->host_address().empty()) {
    throw std::invalid_argument(fmt::format(
        "expected a URL such as {0}://HOST:PORT or {0}s://HOST:PORT, with special characters "
        "percent-encoded",
        scheme.name));
  }
  if (url->has_userinfo())
    throw std::invalid_argument("credentials go in a file, not in the URL; see --help");
  if (url->has_port() && url->port_number() == 0)
    throw std::invalid_argument("the URL's port is not from 1 to 65535");
  const std::uint16_t usual_port = uses_tls ? scheme.tls_port : scheme.port;
  const std::string target(url->encoded_target());
  return {name + "://" + std::string(url->encoded_host_and_port()),
          {url->host_address(), url->has_port() ? url->port_number() : usual_port},
          uses_tls,
          target.starts_with('/') ? target : '/' + target};
}

std::vector<std::pair<std::string, std::string>> Url::parameters() const {
  std::vector<std::pair<std::string, std::string>> found;
  const auto url = boost::urls::parse_origin_form(target).value();
  for (const auto& parameter : url.params()) found.emplace_back(parameter.key, parameter.value);
  return found;
}

}  // namespace tidemark
