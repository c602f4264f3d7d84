#pragma once

#include <boost/beast/http/basic_parser.hpp>

#include "protocols/http/message.hpp"
#include "protocols/net/read_buffer.hpp"

namespace tidemark {

inline constexpr std::size_t longest_header_bytes = 16 * KiB;

// Parses one request in place: the body, less any chunk framing, gathers behind the
// header. It keeps only the header fields that matter, which Beast's own parser cannot do.
class RequestParser final : private boost::beast::http::basic_parser<true> {
 public:
  RequestParser(ReadBuffer& buffer, Request& request, std::uint64_t max_body_bytes);

  // Takes what has arrived, but stops once at the end of the header. Returns the response to a
  // request that is malformed or too large.
  std::optional<Response> parse();

  // Once the handler has seen the header. Returns the response if the body is already too large.
  std::optional<Response> apply_body_cap();

  using basic_parser::is_done;
  using basic_parser::is_header_done;
  using basic_parser::keep_alive;
  [[nodiscard]] bool has_begun() const { return !buffer_.text().empty(); }
  [[nodiscard]] bool expects_continue() const { return expects_continue_; }
  [[nodiscard]] std::span<char> body() const {
    return {buffer_.data() + header_bytes_, body_bytes_};
  }
  // Takes what is left of a whole request out of the buffer.
  void discard() {
    buffer_.erase(0, std::exchange(header_bytes_, 0) + std::exchange(body_bytes_, 0));
  }
  // The buffer that the whole request may need.
  [[nodiscard]] std::size_t wanted_bytes() const;

 private:
  using Text = boost::beast::string_view;
  using Error = boost::beast::error_code;

  [[nodiscard]] std::size_t kept_bytes() const { return header_bytes_ + body_bytes_; }
  [[nodiscard]] Response explain(const Error& error) const;

  void on_request_impl(boost::beast::http::verb /*verb*/, Text method, Text target, int version,
                       Error& /*error*/) override;
  void on_field_impl(boost::beast::http::field field, Text name, Text value,
                     Error& /*error*/) override;
  std::size_t on_body_impl(Text piece, Error& /*error*/) override;
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text piece, Error& error) override {
    return on_body_impl(piece, error);
  }
  void on_response_impl(int /*status*/, Text /*reason*/, int /*version*/,
                        Error& /*error*/) override {}
  void on_header_impl(Error& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/,
                         Error& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/,
                            Error& /*error*/) override {}
  void on_finish_impl(Error& /*error*/) override {}

  ReadBuffer& buffer_;
  Request& request_;
  const std::uint64_t max_body_bytes_;
  std::size_t header_bytes_ = 0;
  std::size_t body_bytes_ = 0;
  bool is_http_11_ = false;
  bool expects_continue_ = false;
  bool has_unknown_coding_ = false;
};

}  // namespace tidemark
