#include "protocols/http/request_parser.hpp"

#include <boost/beast/http/error.hpp>

#include "pipeline/text.hpp"

namespace tidemark {

namespace http = boost::beast::http;
using boost::beast::iequals;

RequestParser::RequestParser(ReadBuffer& buffer, Request& request, std::uint64_t max_body_bytes)
    : buffer_(buffer), request_(request), max_body_bytes_(max_body_bytes) {
  header_limit(longest_header_bytes);
  body_limit(max_body_bytes);
  request = {};
}

std::optional<Response> RequestParser::parse() {
  const bool in_header = !is_header_done();
  // Some clients end a body with a spare line break.
  if (header_bytes_ == 0 && buffer_.text().starts_with("\r\n")) buffer_.erase(0, 2);
  if (header_bytes_ == 0 && buffer_.text() == "\r") return std::nullopt;
  const std::string_view unparsed = buffer_.text().substr(kept_bytes());
  if (unparsed.empty()) return std::nullopt;

  eager(!in_header);
  Error error;
  const std::size_t body_before = body_bytes_;
  const std::size_t used = put(boost::asio::buffer(unparsed), error);
  if (in_header) {
    header_bytes_ += used;
  } else {
    buffer_.erase(kept_bytes(), used - (body_bytes_ - body_before));
  }

  // Beast limits neither a header that comes in pieces, nor chunk headers and trailers.
  const std::size_t unfinished = error == http::error::need_more ? unparsed.size() - used : 0;
  if (unfinished + (in_header ? header_bytes_ : 0) > longest_header_bytes)
    error = http::error::header_limit;
  if (error && error != http::error::need_more) return explain(error);
  if (has_unknown_coding_)
    return Response::error(
        501, "the only Transfer-Encoding is chunked; name gzip or zstd in Content-Encoding");
  return std::nullopt;
}

std::optional<Response> RequestParser::apply_body_cap() {
  const auto cap = request_.unproven_body_bytes;
  if (!cap || *cap >= max_body_bytes_) return std::nullopt;
  body_limit(*cap);
  if (content_length().value_or(0) <= *cap) return std::nullopt;
  return explain(http::error::body_limit);
}

std::size_t RequestParser::wanted_bytes() const {
  const auto length = is_header_done() ? content_length() : boost::none;
  return header_bytes_ + length.value_or(max_body_bytes_) + longest_header_bytes + 1;
}

Response RequestParser::explain(const Error& error) const {
  if (error == http::error::body_limit) return Response::too_large(request_, max_body_bytes_);
  if (error == http::error::header_limit) {
    return Response::error(431, "a header is larger than " + describe_bytes(longest_header_bytes));
  }
  return Response::error(400, "this is not a valid HTTP/1.1 request: " + error.message());
}

void RequestParser::on_request_impl(http::verb /*verb*/, Text method, Text target, int version,
                                    Error& /*error*/) {
  request_.method = method;
  request_.target = target;
  is_http_11_ = version >= 11;
}

void RequestParser::on_field_impl(http::field field, Text name, Text value, Error& /*error*/) {
  if (is_header_done()) return;  // A trailer must not change what was decided from the header.
  if (field == http::field::content_encoding) {
    request_.content_encoding.append(request_.content_encoding.empty() ? "" : ", ").append(value);
  } else if (field == http::field::transfer_encoding) {
    has_unknown_coding_ = has_unknown_coding_ || !iequals(value, "chunked");
  } else if (field == http::field::expect) {
    expects_continue_ = is_http_11_ && iequals(value, "100-continue");
  } else if (field == http::field::authorization) {
    request_.authorization = value;
  } else if (field == http::field::host) {
    request_.host = value;
  } else if (field == http::field::origin) {
    request_.origin = value;
  } else if (field == http::field::access_control_request_headers) {
    request_.asked_headers = value;
  } else if (iequals(name, "X-Device-Id")) {
    request_.device_id = value;
  } else if (iequals(name, "Idempotency-Key")) {
    request_.idempotency_key = value;
  }
}

std::size_t RequestParser::on_body_impl(Text piece, Error& /*error*/) {
  char* const place = buffer_.data() + kept_bytes();
  if (place != piece.data()) std::memmove(place, piece.data(), piece.size());
  body_bytes_ += piece.size();
  return piece.size();
}

}  // namespace tidemark
