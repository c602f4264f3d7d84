#include "protocols/http/http_connection.hpp"

#include <boost/asio/write.hpp>

#include "pipeline/text.hpp"
#include "protocols/http/request_parser.hpp"

namespace tidemark {
namespace {

constexpr Duration shrink_after = 2s;
constexpr Duration close_idle_after = 5min;
constexpr Duration drain_time = 5s;
constexpr std::size_t largest_buffer_kept = 256 * KiB;

class HttpConnection final : public Connection,
                             public Responder,
                             public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(EventLoop& loop, Socket socket, ConnectionLimits& limits, HttpHandler& handler,
                 std::uint64_t max_body_bytes)
      : Connection(loop, std::move(socket), limits),
        handler_(handler),
        max_body_bytes_(max_body_bytes) {}

  void begin_request() {
    parser_ = std::make_unique<RequestParser>(buffer_, request_, max_body_bytes_);
    header_checked_ = false;
    is_long_idle_ = false;
    set_deadline(parser_->has_begun() ? limits_.read_timeout : shrink_after);
    parse();
  }

  void respond(const Response& response) override {
    const bool keep_alive = parser_->is_done() && parser_->keep_alive() && !loop_.is_stopping();
    send(response, keep_alive);
  }

  void stop() override {
    if (!owes_response_) close();
  }

 private:
  void read() {
    if (buffer_.free_space().empty() && !buffer_.grow(parser_->wanted_bytes())) {
      send(Response::unavailable("the agent has too much in hand"), false);
      return;
    }
    read_then(&HttpConnection::on_read);
  }

  void on_read(ErrorCode error, std::size_t bytes) {
    if (error == asio::error::operation_aborted) {
      on_deadline();
    } else if (!error) {
      if (!parser_->has_begun()) set_deadline(limits_.read_timeout);
      note_progress(bytes);
      buffer_.commit(bytes);
      parse();
    } else if (error == asio::error::eof && parser_->has_begun()) {
      send(Response::error(400, "the request was cut short; nothing was kept"), false);
    }
  }

  void on_deadline() {
    if (parser_->has_begun()) {
      send(Response::error(408, "the request stalled for " + describe(limits_.read_timeout) +
                                    "; nothing was kept"),
           false);
    } else if (!std::exchange(is_long_idle_, true)) {
      buffer_.shrink();
      set_deadline(close_idle_after);
      read();
    }
  }

  void parse() {
    if (!parser_->is_done()) {
      if (const auto malformed = parser_->parse()) return send(*malformed, false);
    }
    if (parser_->is_header_done() && !std::exchange(header_checked_, true)) {
      if (const auto refusal = handler_.refuse(request_)) return respond(*refusal);
      if (!parser_->expects_continue() || parser_->is_done()) return parse();
      output_ = "HTTP/1.1 100 Continue\r\n\r\n";
      return write_then(&HttpConnection::parse);
    }
    if (!parser_->is_done()) return read();

    owes_response_ = true;
    handler_.handle(request_, buffer_.text().substr(0, parser_->body_bytes()), shared_from_this());
    buffer_.erase(0, parser_->body_bytes());
    if (buffer_.capacity() > largest_buffer_kept) buffer_.shrink();
  }

  void send(const Response& response, bool keep_alive) {
    owes_response_ = false;
    output_.clear();
    response.append_to(output_, keep_alive, request_.method != "HEAD");
    write_then(keep_alive ? &HttpConnection::begin_request : &HttpConnection::hang_up);
  }

  // Closing with unread input would reset the connection, and the client might never see why.
  void hang_up() {
    ErrorCode error;
    std::ignore = socket_.shutdown(Socket::shutdown_send, error);
    buffer_.erase(0, buffer_.text().size());
    buffer_.shrink();
    set_deadline(drain_time);
    drain(error, 0);
  }

  void drain(ErrorCode error, std::size_t /*bytes*/) {
    if (!error) read_then(&HttpConnection::drain);
  }

  void read_then(void (HttpConnection::*next)(ErrorCode, std::size_t)) {
    const auto space = buffer_.free_space();
    socket_.async_read_some(asio::buffer(space.data(), space.size()),
                            [self = shared_from_this(), next](ErrorCode error, std::size_t bytes) {
                              if (self->socket_.is_open()) (*self.*next)(error, bytes);
                            });
  }

  void write_then(void (HttpConnection::*next)()) {
    set_deadline(limits_.read_timeout);
    asio::async_write(socket_, asio::buffer(output_),
                      [self = shared_from_this(), next](ErrorCode error, std::size_t) {
                        if (!error && !self->loop_.is_stopping()) (*self.*next)();
                      });
  }

  HttpHandler& handler_;
  const std::uint64_t max_body_bytes_;
  Request request_;
  std::unique_ptr<RequestParser> parser_;  // Beast's cannot be used twice.
  std::string output_;
  bool header_checked_ = false;
  bool owes_response_ = false;
  bool is_long_idle_ = false;
};

}  // namespace

void serve_http(EventLoop& loop, Socket socket, ConnectionLimits& limits, HttpHandler& handler,
                std::uint64_t max_body_bytes) {
  std::make_shared<HttpConnection>(loop, std::move(socket), limits, handler, max_body_bytes)
      ->begin_request();
}

}  // namespace tidemark
