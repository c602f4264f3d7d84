#include "protocols/http/http_connection.hpp"

#include "pipeline/text.hpp"
#include "protocols/http/request_parser.hpp"

namespace tidemark {
namespace {

constexpr Duration shrink_after = 2s;
constexpr Duration close_idle_after = 5min;
constexpr std::size_t largest_buffer_kept = 256 * KiB;
// Up to this size, a request may have the room of one that has stalled.
constexpr std::size_t usual_request_bytes = 1 * MiB;

class HttpConnection final : public Connection, public Responder {
 public:
  HttpConnection(EventLoop& loop, Peer peer, ConnectionLimits& limits, HttpHandler& handler,
                 std::uint64_t max_body_bytes)
      : Connection(loop, std::move(peer), limits),
        handler_(handler),
        max_body_bytes_(max_body_bytes) {}

  void begin_request() {
    if (parser_) parser_->discard();
    parser_ = std::make_unique<RequestParser>(buffer_, request_, max_body_bytes_);
    header_checked_ = false;
    is_long_idle_ = false;
    set_deadline(parser_->has_begun() ? limits_.read_timeout : shrink_after);
    loop_.idlers.join(*this);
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
    if (buffer_.free_space().empty() && !grow())
      return send(Response::unavailable("the agent has too much in hand"), false);
    if (buffer_.has_grown() && parser_->has_begun()) loop_.holders.join(*this);
    read_some([this](ErrorCode error, std::size_t bytes) { on_read(error, bytes); });
  }

  bool grow() {
    while (!buffer_.grow(parser_->wanted_bytes())) {
      if (buffer_.capacity() >= usual_request_bytes || !loop_.holders.evict_one(this)) return false;
    }
    return true;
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
      std::ignore = std::exchange(request_, {});  // Assigning would keep the strings' memory.
      set_deadline(close_idle_after);
      read();
    }
  }

  void parse() {
    if (!parser_->is_done()) {
      if (const auto malformed = parser_->parse()) return send(*malformed, false);
    }
    if (parser_->is_header_done() && !std::exchange(header_checked_, true)) {
      if (tls_) request_.sender.certificate = tls_->client();
      if (const auto refusal = handler_.refuse(request_)) return respond(*refusal);
      if (const auto refusal = parser_->apply_body_cap()) return respond(*refusal);
      if (!parser_->expects_continue() || parser_->is_done()) return parse();
      output_ = "HTTP/1.1 100 Continue\r\n\r\n";
      return write_then(&HttpConnection::parse);
    }
    if (!parser_->is_done()) return read();

    owes_response_ = true;
    loop_.idlers.leave(*this);
    loop_.holders.leave(*this);
    handler_.handle(request_, parser_->body(), {shared_from_this(), this});
    parser_->discard();
    if (buffer_.capacity() > largest_buffer_kept) buffer_.shrink();
  }

  void send(const Response& response, bool keep_alive) {
    owes_response_ = false;
    handler_.note_response(response.status);
    output_.clear();
    response.append_to(output_, keep_alive, request_);
    write_then(keep_alive ? &HttpConnection::begin_request : &HttpConnection::hang_up);
  }

  void write_then(void (HttpConnection::*next)()) {
    write_all(output_, [this, next](ErrorCode error, std::size_t) {
      if (!error && !loop_.is_stopping()) (this->*next)();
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

void serve_http(EventLoop& loop, Peer peer, ConnectionLimits& limits, HttpHandler& handler,
                std::uint64_t max_body_bytes) {
  std::make_shared<HttpConnection>(loop, std::move(peer), limits, handler, max_body_bytes)
      ->begin_request();
}

}  // namespace tidemark
