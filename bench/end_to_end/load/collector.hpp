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
  Collector();
  ~Collector();

  [[nodiscard]] std::uint16_t port() const { return port_; }

  // The bodies that have come since the last call. Waits up to `timeout` if there are none.
  std::vector<std::string> take(std::chrono::seconds timeout);

 private:
  Task accept();
  Task serve(Socket socket);
  void keep(std::string body);

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<std::string> bodies_;  // Guarded by mutex_.

  asio::io_context context_{1};
  asio::ip::tcp::acceptor acceptor_{context_, loopback(0)};
  std::uint16_t port_ = acceptor_.local_endpoint().port();
  std::jthread thread_;
};

}  // namespace tidemark::load
