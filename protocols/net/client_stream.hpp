#pragma once

#include <memory>
#include <string_view>

#include "pipeline/time.hpp"
#include "protocols/net/address.hpp"
#include "protocols/net/client_tls.hpp"

namespace tidemark {

// An outgoing connection, with TLS or without, whose calls block for a limited time. They throw
// std::runtime_error on any failure. One thread owns it.
class ClientStream {
 public:
  // For any one read or write, so that a large message on a slow link is given the time it needs.
  static constexpr Duration stall_timeout = 30s;

  ClientStream();
  ~ClientStream();

  void connect(const Address& address);
  // The server's certificate must name `host`.
  void start_tls(SSL_CTX& context, const std::string& host);
  void write(std::string_view bytes);
  // What arrives within `wait`, which may be nothing. It lasts until the next read.
  std::string_view read(Duration wait);

  [[nodiscard]] bool is_open() const;
  void close();
  // From any thread: ends this and every later call.
  void cancel();

 private:
  class State;
  std::unique_ptr<State> state_;  // Keeps Asio's TLS, which is slow to compile, out of this header.
};

}  // namespace tidemark
