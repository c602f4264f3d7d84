#include "protocols/net/listener.hpp"

#include <fmt/format.h>

#include <boost/asio/post.hpp>

#include "protocols/net/tls_handshake.hpp"

namespace tidemark {

Listener::Listener(const std::string& flag, const Address& address, std::vector<Target> targets,
                   ConnectionLimits& limits, Refusals refusals)
    : targets_(std::move(targets)),
      limits_(limits),
      refusals_(std::move(refusals)),
      address_(address),
      acceptor_(targets_.front().loop->executor()),
      pause_(acceptor_.get_executor()) {
  try {
    asio::ip::tcp::resolver resolver(acceptor_.get_executor());
    const asio::ip::tcp::endpoint endpoint =
        *resolver.resolve(address.host, std::to_string(address.port)).begin();
    acceptor_ = {acceptor_.get_executor(), endpoint};
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(fmt::format("cannot listen on {}: {}. Choose another address with {}",
                                         address.text(), error.code().message(), flag));
  }
  address_.port = acceptor_.local_endpoint().port();
  protocol_ = acceptor_.local_endpoint().protocol();
  accept();
}

void Listener::accept() {
  // On its own loop: an accept that is pending at the end must not refer to another, which may be
  // gone.
  acceptor_.async_accept([this](ErrorCode error, Socket socket) {
    if (targets_.front().loop->is_stopping()) {
      std::ignore = acceptor_.close(error);
    } else if (error) {
      // The host is short of descriptors or memory: trying again at once would spin.
      pause_.expires_after(100ms);
      pause_.async_wait([this](ErrorCode) { accept(); });
    } else {
      hand_over(std::move(socket), targets_[accepted_++ % targets_.size()]);
      accept();
    }
  });
}

void Listener::hand_over(Socket socket, const Target& target) {
  const bool has_room = limits_.connections.has_room(1);
  Socket moved(target.loop->executor(), protocol_, socket.release());
  asio::post(target.loop->executor(), [this, &target, has_room, socket = std::move(moved),
                                       place = limits_.connections.take(1)]() mutable {
    if (!target.loop->is_stopping()) serve(std::move(socket), target, has_room);
  });
}

void Listener::serve(Socket socket, const Target& target, bool has_room) {
  EventLoop& loop = *target.loop;
  const bool is_plain = !loop.credentials().tls;
  if (!has_room && !loop.idlers.evict_one()) {
    ErrorCode ignored;
    if (is_plain) socket.write_some(asio::buffer(refusals_.too_many), ignored);
  } else if (is_plain) {
    target.serve({std::move(socket)});
  } else {
    shake_hands(loop, std::move(socket), limits_, refusals_.needs_tls, target.serve);
  }
}

}  // namespace tidemark
