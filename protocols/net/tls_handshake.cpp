#include "protocols/net/tls_handshake.hpp"

#include "pipeline/runtime/limited_log.hpp"

namespace tidemark {
namespace {

constexpr char handshake_record = 0x16;
// The most that a peer can make OpenSSL hold, with a ClientHello of 128 KiB.
constexpr std::uint64_t handshake_bytes = 160 * KiB;
constexpr Duration room_poll = 100ms;

void log_failure(const Socket& socket, const std::string& problem) {
  ErrorCode ignored;
  limited_log().warn("handshakes",
                     "a TLS handshake with {} failed: {}. If that sender is yours, check its "
                     "certificate and which it trusts",
                     socket.remote_endpoint(ignored).address().to_string(), problem);
}

class Handshake final : public Connection {
 public:
  Handshake(EventLoop& loop, Socket socket, ConnectionLimits& limits, const std::string& hint,
            const std::function<void(Peer)>& serve)
      : Connection(loop, {std::move(socket)}, limits), hint_(hint), serve_(serve) {}

  void start() {
    loop_.idlers.join(*this);
    set_deadline(limits_.read_timeout);
    await_hello();
  }

  void stop() override { close(); }

 private:
  // A peer that has sent nothing costs no session yet.
  void await_hello() {
    socket_.async_wait(Socket::wait_read, [self = shared_from_this(), this](ErrorCode error) {
      char first = 0;
      if (!error) socket_.receive(asio::buffer(&first, 1), Socket::message_peek, error);
      if (error == asio::error::would_block) return await_hello();
      if (error) return;
      if (first == handshake_record) return begin();
      write_all(hint_, [this](ErrorCode, std::size_t) { hang_up(); });
    });
  }

  // Handshakes leave a quarter of the buffers to those who have got through.
  void begin() {
    if (!loop_.make_room(limits_.buffers, handshake_bytes + limits_.buffers.limit_bytes() / 4,
                         *this)) {
      if (!is_overdue(Steady::now())) pause(room_poll, [this] { begin(); });
      return;
    }
    tls_credit_ = limits_.buffers.take(handshake_bytes);
    loop_.holders.join(*this);
    context_ = loop_.credentials().tls;
    tls_ = std::make_unique<TlsSession>(*context_, socket_.native_handle());
    run_tls([this] { return tls_->shake_hands(); },
            while_open([this](ErrorCode outcome, std::size_t) { end(outcome); }));
  }

  void end(ErrorCode error) {
    if (error) {
      if (!tls_->problem().empty()) log_failure(socket_, tls_->problem());
      return hang_up();
    }
    if (context_ != loop_.credentials().tls) check_credentials();
    if (socket_.is_open()) serve_({std::move(socket_), std::move(tls_)});
  }

  const std::string& hint_;
  const std::function<void(Peer)>& serve_;
  std::shared_ptr<const TlsContext> context_;
};

}  // namespace

void shake_hands(EventLoop& loop, Socket socket, ConnectionLimits& limits, const std::string& hint,
                 const std::function<void(Peer)>& serve) {
  std::make_shared<Handshake>(loop, std::move(socket), limits, hint, serve)->start();
}

}  // namespace tidemark
