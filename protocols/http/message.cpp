#include "protocols/http/message.hpp"

#include <fmt/format.h>

#include <boost/beast/http/status.hpp>
#include <boost/url/decode_view.hpp>
#include <boost/url/pct_string_view.hpp>

#include "pipeline/text.hpp"
#include "protocols/json/receipt_json.hpp"

namespace tidemark {

std::optional<std::string> find_parameter(std::string_view query, std::string_view name) {
  while (!query.empty()) {
    const std::string_view pair = take_until('&', query);
    if (!pair.starts_with(name) || !pair.substr(name.size()).starts_with('=')) continue;
    const auto value = boost::urls::make_pct_string_view(pair.substr(name.size() + 1));
    if (!value) return std::nullopt;
    boost::urls::encoding_opts form;
    form.space_as_plus = true;
    return value->decode(form);
  }
  return "";
}

std::optional<std::string> Request::parameter(std::string_view name) const {
  const std::size_t query = std::min(path().size() + 1, target.size());
  return find_parameter(std::string_view(target).substr(query), name);
}

Response Response::error(int status, std::string_view message, std::string_view headers) {
  return {status, error_json(message), headers};
}

Response Response::unavailable(std::string_view why) {
  return error(503, std::string(why) + "; nothing was kept, so send it again",
               "Retry-After: 1\r\n");
}

Response Response::too_large(const Request& request, std::uint64_t max_body_bytes,
                             std::string_view preface) {
  const std::uint64_t cap = request.unproven_body_bytes.value_or(max_body_bytes);
  return error(413, fmt::format("{}the body is larger than {}", preface,
                                cap < max_body_bytes
                                    ? describe_bytes(cap) + ", so its token must be in the header"
                                    : "--max-body, which is " + describe_bytes(max_body_bytes)));
}

void Response::append_to(std::string& out, bool keep_alive, const Request& request) const {
  namespace http = boost::beast::http;
  const std::string_view reason = http::obsolete_reason(http::int_to_status(status));
  out.append("HTTP/1.1 ").append(fmt::format_int(status).c_str()).append(" ").append(reason);
  if (status != 204) {
    out.append("\r\nContent-Type: ").append(content_type);
    out.append("\r\nContent-Length: ").append(fmt::format_int(body.size()).c_str());
  }
  out.append(keep_alive ? "\r\nConnection: keep-alive\r\n" : "\r\nConnection: close\r\n");
  out.append(headers).append(request.reply_headers).append("\r\n");
  if (request.method != "HEAD") out.append(body);
}

}  // namespace tidemark
