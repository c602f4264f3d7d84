#include "bench/end_to_end/load/collector.hpp"

#include <boost/asio/detached.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <limits>
#include <string_view>
#include <utility>

namespace tidemark::load {

namespace http = boost::beast::http;

Collector::Collector() {
  spawn(context_, accept());
  thread_ = std::jthread([this] { context_.run(); });
}

Collector::~Collector() { context_.stop(); }

std::vector<Collector::Post> Collector::take(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  arrived_.wait_for(lock, timeout, [this] { return !posts_.empty(); });
  return std::exchange(posts_, {});
}

Task Collector::accept() {
  while (true) {
    Socket socket = co_await acceptor_.async_accept(use_awaitable);
    // Detached, as every connection ends in an error when its client leaves.
    asio::co_spawn(context_, serve(std::move(socket)), asio::detached);
  }
}

Task Collector::serve(Socket socket) {
  constexpr std::string_view reply = "HTTP/1.1 204 No Content\r\n\r\n";
  // Beast would otherwise read 512 bytes at a time.
  constexpr std::size_t read_bytes = 65'536;
  boost::beast::flat_buffer buffer;
  buffer.reserve(read_bytes);
  while (true) {
    http::request_parser<http::string_body> parser;
    parser.body_limit(std::numeric_limits<std::uint32_t>::max());
    co_await http::async_read(socket, buffer, parser, use_awaitable);
    keep(std::move(parser.get().body()));
    co_await asio::async_write(socket, asio::buffer(reply), use_awaitable);
  }
}

void Collector::keep(std::string body) {
  const std::scoped_lock lock(mutex_);
  posts_.push_back({std::move(body), std::chrono::steady_clock::now()});
  arrived_.notify_one();
}

}  // namespace tidemark::load
