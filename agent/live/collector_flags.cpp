#include "agent/live/collector_flags.hpp"

#include <fmt/format.h>

#include "agent/flags/usage_error.hpp"
#include "agent/live/client_flags.hpp"

namespace tidemark {
namespace {

Compression parse_compression(const std::string& text) {
  if (text == "none") return Compression::none;
  if (text == "gzip") return Compression::gzip;
  if (text == "zstd") return Compression::zstd;
  throw std::invalid_argument("'" + text + "' is not none, gzip or zstd");
}

Url parse_proxy(const std::string& text) {
  Url url = Url::parse(is_url(text) ? text : "http://" + text);
  if (!url.uses_tls) return url;
  throw std::invalid_argument("expected http://HOST:PORT; TLS to the collector passes through it");
}

HttpAccess::HeaderSource header_source(const Headers& fixed, const std::string& credentials_file,
                                       const char* name) {
  return [=] {
    Headers headers;
    if (!credentials_file.empty()) headers = read_credentials(credentials_file, name);
    headers.insert(headers.begin(), fixed.begin(), fixed.end());
    return headers;
  };
}

}  // namespace

void CollectorFlags::add_to(FlagSet& flags) {
  flags.add(flag_ + "-compression", "none|gzip|zstd", "none", "Of each POST",
            [this](const std::string& text) { compression_ = parse_compression(text); });
  flags.add(flag_ + "-credentials-file", "FILE", "", "USER:PASSWORD, a token, or whole headers",
            [this](const std::string& text) { credentials_file_ = text; });
  flags.add_repeated(flag_ + "-header", "'NAME: VALUE'", "Sent with each POST",
                     [this](const std::string& text) { headers_.push_back(parse_header(text)); });
  add_client_tls_flags(flags, flag_, tls_);
  flags.add(flag_ + "-proxy", "URL", "", "An HTTP proxy",
            [this](const std::string& text) { proxy_ = parse_proxy(text); });
  flags.add(flag_ + "-proxy-credentials-file", "FILE", "", "USER:PASSWORD for the proxy",
            [this](const std::string& text) { proxy_credentials_file_ = text; });
}

bool CollectorFlags::any_given() const {
  return tls_ != ClientTls() || !credentials_file_.empty() || !headers_.empty() || proxy_ ||
         !proxy_credentials_file_.empty() || compression_ != Compression::none;
}

void CollectorFlags::check(const std::string& destination) const {
  if (!is_url(destination)) {
    if (!any_given()) return;
    throw UsageError(fmt::format(
        "{0} needs a URL to use compression, credentials, headers, certificates or a proxy",
        flag_));
  }
  if (!proxy_ && !proxy_credentials_file_.empty())
    throw UsageError(fmt::format("{0}-proxy-credentials-file needs {0}-proxy", flag_));
  Url url;
  try {
    url = Url::parse(destination);
    const HttpAccess access = options().access;
    access.headers();
    access.proxy_headers();
  } catch (const std::exception& error) {
    throw UsageError(flag_ + ": " + error.what());
  }
  check_client_tls(flag_, tls_, url);
}

CollectorOptions CollectorFlags::options() const {
  return {{tls_, header_source(headers_, credentials_file_, "Authorization"), proxy_,
           header_source({}, proxy_credentials_file_, "Proxy-Authorization")},
          compression_};
}

}  // namespace tidemark
