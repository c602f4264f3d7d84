#include "protocols/http/message.hpp"

#include <fmt/compile.h>

#include <boost/beast/http/status.hpp>

#include "protocols/json/receipt_json.hpp"

namespace tidemark {

Response Response::error(int status, std::string_view message, std::string_view headers) {
  return {status, error_json(message), headers};
}

Response Response::unavailable(std::string_view why) {
  return error(503, std::string(why) + "; nothing was kept, so send it again",
               "Retry-After: 1\r\n");
}

void Response::append_to(std::string& out, bool keep_alive, bool with_body) const {
  namespace http = boost::beast::http;
  const std::string_view reason = http::obsolete_reason(http::int_to_status(status));
  out.append("HTTP/1.1 ").append(fmt::format_int(status).c_str()).append(" ").append(reason);
  out.append("\r\nContent-Type: application/json\r\nContent-Length: ")
      .append(fmt::format_int(body.size()).c_str());
  out.append(keep_alive ? "\r\nConnection: keep-alive\r\n" : "\r\nConnection: close\r\n");
  out.append(headers).append("\r\n");
  if (with_body) out.append(body);
}

}  // namespace tidemark
