#include "bench/end_to_end/load/http_sender.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <memory>
#include <queue>
#include <stdexcept>
#include <string>
#include <utility>

#include "bench/end_to_end/load/network.hpp"

namespace tidemark::load {
namespace {

namespace http = boost::beast::http;
using Stream = asio::ssl::stream<Socket>;
using Response = http::response<http::string_body>;

// Retry-After counts whole seconds, which would leave the server idle for much of a run.
constexpr std::chrono::milliseconds retry_pause{50};

// One piece, which takes one write. Asio's TLS stream would write a header and a body 8 KiB at a
// time.
std::string request_for(const std::string& upload, const Traffic& traffic, std::uint16_t port) {
  return fmt::format(
      "POST {} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nContent-Type: {}\r\n{}Content-Length: "
      "{}\r\n\r\n{}",
      traffic.target, port, traffic.format == Format::json ? "application/json" : "text/plain",
      traffic.gzip ? "Content-Encoding: gzip\r\n" : "", upload.size(), upload);
}

class Poster {
 public:
  Poster(const Traffic& traffic, std::uint16_t port, std::optional<double> uploads_per_second)
      : traffic_(traffic), port_(port), uploads_per_second_(uploads_per_second) {
    replies_.senders.resize(traffic.senders.size());
    for (std::size_t sender = 0; sender < traffic.senders.size(); ++sender) waiting_.push(sender);
  }

  Replies run() && {
    for (std::size_t index = 0; index < std::min(connection_count, traffic_.senders.size());
         ++index) {
      spawn(context_,
            take_turns({open(), "", asio::steady_timer(context_), boost::beast::flat_buffer()}));
    }
    start_ = Clock::now();
    run_while_advancing(context_, scheduled_);
    return std::move(replies_);
  }

 private:
  struct Connection {
    std::unique_ptr<Stream> stream;
    std::string request;
    asio::steady_timer timer;
    boost::beast::flat_buffer buffer;
  };

  // Without TLS, only the socket beneath is used.
  std::unique_ptr<Stream> open() {
    auto stream = std::make_unique<Stream>(connect(context_, port_), tls_context_);
    if (traffic_.tls) stream->handshake(Stream::client);
    return stream;
  }

  static Task exchange(auto& stream, Connection& connection, Response& response) {
    co_await asio::async_write(stream, asio::buffer(connection.request), use_awaitable);
    co_await http::async_read(stream, connection.buffer, response, use_awaitable);
  }

  // A sender is out of the queue while its upload is under way, which keeps its uploads in order.
  Task take_turns(Connection connection) {
    while (!waiting_.empty()) {
      const std::size_t sender = waiting_.front();
      waiting_.pop();
      const Uploads& uploads = traffic_.senders[sender];
      std::vector<Exchange>& done = replies_.senders[sender];
      const Clock::time_point due = schedule();
      if (due > Clock::now()) co_await sleep_until(connection, due);
      co_await deliver(connection, uploads[done.size()].body);
      done.push_back({due, Clock::now()});
      if (done.size() < uploads.size()) waiting_.push(sender);
    }
  }

  // A paced upload is due even when no connection is free, so that a stall shows in the delays.
  Clock::time_point schedule() {
    const auto position = static_cast<double>(scheduled_++);
    if (!uploads_per_second_) return Clock::now();
    const std::chrono::duration<double> offset(position / *uploads_per_second_);
    return start_ + std::chrono::duration_cast<Clock::duration>(offset);
  }

  Task deliver(Connection& connection, const std::string& upload) {
    connection.request = request_for(upload, traffic_, port_);
    while (true) {
      Response response;
      if (traffic_.tls) {
        co_await exchange(*connection.stream, connection, response);
      } else {
        co_await exchange(connection.stream->next_layer(), connection, response);
      }
      if (!response.keep_alive()) connection.stream = open();
      if (http::to_status_class(response.result_int()) == http::status_class::successful) co_return;
      if (response.result() != http::status::service_unavailable) {
        throw std::runtime_error(
            fmt::format("an upload got status {}: {}", response.result_int(), response.body()));
      }
      ++replies_.retries;
      co_await sleep_until(connection, Clock::now() + retry_pause);
    }
  }

  static Task sleep_until(Connection& connection, Clock::time_point time) {
    connection.timer.expires_at(time);
    co_await connection.timer.async_wait(use_awaitable);
  }

  const Traffic& traffic_;
  std::uint16_t port_;
  std::optional<double> uploads_per_second_;
  // The senders that have uploads left.
  std::queue<std::size_t> waiting_;
  Clock::time_point start_;
  std::size_t scheduled_ = 0;
  Replies replies_;
  asio::ssl::context tls_context_{asio::ssl::context::tls_client};
  asio::io_context context_{1};
};

}  // namespace

Replies post(const Traffic& traffic, std::uint16_t port, std::optional<double> uploads_per_second) {
  return Poster(traffic, port, uploads_per_second).run();
}

}  // namespace tidemark::load
