#include "protocols/net/address.hpp"

#include <fmt/format.h>

#include <boost/asio/ip/address.hpp>
#include <boost/url/authority_view.hpp>
#include <stdexcept>

namespace tidemark {

Address Address::parse(const std::string& text) {
  const auto parsed = boost::urls::parse_authority(text);
  if (!parsed || parsed->has_userinfo() || parsed->host_address().empty() ||
      std::to_string(parsed->port_number()) != parsed->port()) {
    throw std::invalid_argument("'" + text + "' is not HOST:PORT, such as 127.0.0.1:8470");
  }
  return {parsed->host_address(), parsed->port_number()};
}

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool Address::is_loopback() const {
  boost::system::error_code not_numeric;
  return host == "localhost" || boost::asio::ip::make_address(host, not_numeric).is_loopback();
}

}  // namespace tidemark
