#pragma once

#include "protocols/http/http_client.hpp"

namespace tidemark {

// A server's error page may quote the request. This blanks what could be secret in it: the URL's
// path and query, and headers and parameters with names such as `token` or `password`.
std::string without_secrets(std::string reply, const Url& url, const Headers& headers);

}  // namespace tidemark
