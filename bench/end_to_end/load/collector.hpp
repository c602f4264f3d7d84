#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "bench/end_to_end/load/network.hpp"

namespace tidemark::load {

// An HTTP server on a free loopback port, with a thread of its own. It only keeps the bodies, so
// that it is cheap while a measurement runs.
class Collector {
 public:
  struct Post {
    std::string body;
    std::chrono::steady_clock::time_point arrival;
  };

  Collector();
  ~Collector();

  [[nodiscard]] std::uint16_t port() const { return port_; }

  // The posts that have come since the last call. Waits up to `timeout` if there are none.
  std::vector<Post> take(std::chrono::milliseconds timeout);

 private:
  Task accept();
  Task serve(Socket socket);
  void keep(std::string body);

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<Post> posts_;  // Guarded by mutex_.

  asio::io_context context_{1};
  asio::ip::tcp::acceptor acceptor_{context_, loopback(0)};
  std::uint16_t port_ = acceptor_.local_endpoint().port();
  std::jthread thread_;
};

}  // namespace tidemark::load
