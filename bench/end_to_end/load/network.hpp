// What the senders and the collector share.
#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <utility>

namespace tidemark::load {

namespace asio = boost::asio;
using asio::use_awaitable;
using Socket = asio::ip::tcp::socket;
using Task = asio::awaitable<void>;

inline constexpr std::size_t connection_count = 64;

inline asio::ip::tcp::endpoint loopback(std::uint16_t port) {
  return {asio::ip::address_v4::loopback(), port};
}

inline Socket connect(asio::io_context& context, std::uint16_t port) {
  Socket socket(context);
  socket.connect(loopback(port));
  socket.set_option(asio::ip::tcp::no_delay(true));
  return socket;
}

// A task that fails ends the run of its context with the same exception.
inline void spawn(asio::io_context& context, Task task) {
  asio::co_spawn(context, std::move(task), [](const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  });
}

// Runs every task to its end, or throws once `progress` stands still. This is cheaper than a timer
// on each operation.
inline void run_while_advancing(asio::io_context& context, const std::size_t& progress) {
  while (!context.stopped()) {
    const std::size_t before = progress;
    context.run_for(std::chrono::minutes(1));
    if (!context.stopped() && progress == before) {
      throw std::runtime_error("the server has taken no upload for a minute");
    }
  }
}

}  // namespace tidemark::load
