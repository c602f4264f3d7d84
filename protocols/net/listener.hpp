#pragma once

#include <vector>

#include "protocols/net/address.hpp"
#include "protocols/net/connection.hpp"

namespace tidemark {

// Accepts connections on the first of its loops, and deals them out to all in turn.
class Listener {
 public:
  struct Target {
    EventLoop* loop;
    std::function<void(Peer)> serve;  // Called on that loop.
  };

  // In the listener's protocol, for connections that are not served.
  struct Refusals {
    std::string too_many;
    std::string needs_tls;
  };

  // Binds at once, and throws if it cannot.
  Listener(const std::string& flag, const Address& address, std::vector<Target> targets,
           ConnectionLimits& limits, Refusals refusals);

  // With the port that the system chose, if it was 0.
  [[nodiscard]] const Address& address() const { return address_; }

 private:
  void accept();
  void hand_over(Socket socket, const Target& target);
  void serve(Socket socket, const Target& target, bool has_room);

  std::vector<Target> targets_;
  ConnectionLimits& limits_;
  const Refusals refusals_;
  Address address_;
  asio::ip::tcp protocol_ = asio::ip::tcp::v4();
  asio::basic_socket_acceptor<asio::ip::tcp, Executor> acceptor_;
  Timer pause_;
  std::size_t accepted_ = 0;
};

}  // namespace tidemark
