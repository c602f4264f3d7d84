#include "protocols/http/http_client.hpp"

#include <cctz/time_zone.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/url/parse.hpp>
#include <charconv>

#include "pipeline/bytes.hpp"

namespace tidemark {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using ErrorCode = boost::system::error_code;

constexpr Duration connect_timeout = 10s;
// For any one read or write, so that a large POST on a slow link is given the time it needs.
constexpr Duration stall_timeout = 30s;
constexpr std::size_t largest_reply_bytes = 64 * KiB;

// Seconds, or a date.
Duration parse_retry_after(const std::string& value) {
  std::uint32_t seconds = 0;
  if (std::from_chars(value.data(), value.data() + value.size(), seconds).ec == std::errc{}) {
    return std::chrono::seconds{seconds};
  }
  std::chrono::sys_seconds date;
  if (!cctz::parse("%a, %d %b %Y %H:%M:%S GMT", value, cctz::utc_time_zone(), &date)) return 0ms;
  return std::max(
      0s, date - std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

}  // namespace

Url Url::parse(const std::string& text) {
  const auto url = boost::urls::parse_absolute_uri(text);
  if (!url || url->scheme_id() != boost::urls::scheme::http || url->host_address().empty()) {
    throw std::invalid_argument(
        "expected a URL such as http://collector:8080/ingest; https is not supported");
  }
  if (url->has_userinfo()) throw std::invalid_argument("credentials in the URL are not supported");
  if (url->has_port() && url->port_number() == 0)
    throw std::invalid_argument("the URL's port is not from 1 to 65535");
  const std::string target(url->encoded_target());
  return {{url->host_address(), url->has_port() ? url->port_number() : std::uint16_t{80}},
          target.starts_with('/') ? target : '/' + target};
}

std::string Url::text() const {
  return "http://" + address.text() + target.substr(0, target.find('?'));
}

class HttpClient::Session {
 public:
  explicit Session(const Url& url) : url_(url) { buffer_.reserve(4 * KiB); }

  Reply post(std::string_view lines, std::string_view idempotency_key) {
    Request request(http::verb::post, url_.target, 11,
                    Request::body_type::value_type(lines.data(), lines.size()));
    request.set(http::field::host, url_.address.text());
    request.set(http::field::user_agent, "tidemark");
    request.set(http::field::content_type, "application/x-ndjson");
    if (!idempotency_key.empty()) request.set("Idempotency-Key", idempotency_key);
    request.prepare_payload();

    // The other side may have closed a connection that was kept, which says nothing of its health.
    const bool was_open = socket_.is_open();
    Reply reply = exchange(request);
    return reply.status == 0 && was_open ? exchange(request) : reply;
  }

  void cancel() {
    asio::post(io_, [this] {
      cancelled_ = true;
      abort();
    });
  }

 private:
  using Request = http::request<http::span_body<const char>>;

  Reply exchange(Request& request) {
    if (const ErrorCode error = socket_.is_open() ? ErrorCode{} : connect()) return fail(error);
    http::request_serializer<Request::body_type> serializer(request);
    ErrorCode write_error;
    while (!write_error && !serializer.is_done()) {
      write_error = await(stall_timeout,
                          [&](auto done) { http::async_write_some(socket_, serializer, done); });
    }

    // Even after a failed write: a refusal may have come before the whole body was taken.
    while (true) {
      http::response_parser<http::string_body> parser;
      parser.body_limit(boost::none);
      if (const auto error = await(stall_timeout, [&](auto done) {
            http::async_read_header(socket_, buffer_, parser, done);
          })) {
        return fail(write_error ? write_error : error);
      }
      const auto& response = parser.get();
      if (response.result_int() < 200) continue;
      const bool whole = read_body(parser);
      if (!whole || write_error || !parser.keep_alive()) abort();
      return {static_cast<int>(response.result_int()), response.body(),
              parse_retry_after(response[http::field::retry_after])};
    }
  }

  bool read_body(http::response_parser<http::string_body>& parser) {
    if (parser.content_length().value_or(0) > largest_reply_bytes) return false;
    while (!parser.is_done() && parser.get().body().size() <= largest_reply_bytes) {
      if (await(stall_timeout,
                [&](auto done) { http::async_read_some(socket_, buffer_, parser, done); }))
        break;
    }
    return parser.is_done();
  }

  ErrorCode connect() {
    buffer_.clear();
    asio::ip::tcp::resolver::results_type endpoints;
    ErrorCode error = await(connect_timeout, [&](auto done) {
      resolver_.async_resolve(url_.address.host, std::to_string(url_.address.port),
                              [&endpoints, done](ErrorCode result, auto found) {
                                endpoints = std::move(found);
                                done(result, 0);
                              });
    });
    if (!error)
      error =
          await(connect_timeout, [&](auto done) { asio::async_connect(socket_, endpoints, done); });
    if (!error) std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), error);
    return error;
  }

  // Runs one operation to its end.
  ErrorCode await(Duration timeout, const auto& start) {
    if (cancelled_) return asio::error::operation_aborted;
    ErrorCode result;
    start([&result](ErrorCode error, const auto&) { result = error; });
    io_.restart();
    io_.run_for(timeout);
    if (io_.stopped()) return result;
    abort();
    io_.run();
    return asio::error::timed_out;
  }

  void abort() {
    ErrorCode ignored;
    resolver_.cancel();
    std::ignore = socket_.close(ignored);
  }

  Reply fail(ErrorCode error) {
    abort();
    return {0, error.message()};
  }

  const Url& url_;
  asio::io_context io_{1};
  asio::ip::tcp::resolver resolver_{io_};
  asio::ip::tcp::socket socket_{io_};
  boost::beast::flat_buffer buffer_{largest_reply_bytes};
  bool cancelled_ = false;
};

HttpClient::HttpClient(Url url) : url_(std::move(url)), session_(std::make_unique<Session>(url_)) {}
HttpClient::~HttpClient() = default;

HttpClient::Reply HttpClient::post(std::string_view lines, std::string_view idempotency_key) {
  return session_->post(lines, idempotency_key);
}

void HttpClient::cancel() { session_->cancel(); }

}  // namespace tidemark
