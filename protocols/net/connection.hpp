#pragma once

#include <boost/asio/write.hpp>

#include "protocols/net/event_loop.hpp"
#include "protocols/net/read_buffer.hpp"
#include "protocols/security/tls_session.hpp"

namespace tidemark {

// What all the connections of one listener or more may take together.
struct ConnectionLimits {
  ConnectionLimits(std::uint64_t most_connections, std::uint64_t buffer_bytes, Duration timeout)
      : connections(most_connections),
        streams(most_connections - most_connections / 4),
        buffers(buffer_bytes),
        read_timeout(timeout) {}

  Credits connections;
  Credits streams;  // Those that may stay for good. They leave some places to requests.
  Credits buffers;
  Duration read_timeout;  // For each KiB of a request that has begun.
};

// An accepted socket, after any handshake.
struct Peer {
  Socket socket;
  std::unique_ptr<TlsSession> tls{};  // Null for plain TCP.
};

// It belongs to its loop's thread, and lives while it has work under way.
class Connection : public LoopMember, public std::enable_shared_from_this<Connection> {
 public:
  Connection(EventLoop& loop, Peer peer, ConnectionLimits& limits);

  void check_deadline(Steady::time_point now) override;
  void check_credentials() override;
  void evict() override;

 protected:
  using Done = std::function<void(ErrorCode, std::size_t)>;

  // Keeps the connection alive for `done`, which is not called once it has been closed.
  auto while_open(auto done) {
    return [self = shared_from_this(), done](ErrorCode error, std::size_t bytes) {
      if (self->socket_.is_open()) done(error, bytes);
    };
  }

  // Into the buffer's free space.
  void read_some(auto done) {
    const auto space = buffer_.free_space();
    if (tls_) return read_tls(space, while_open(std::move(done)));
    socket_.async_read_some(asio::buffer(space.data(), space.size()), while_open(std::move(done)));
  }
  // `text` must stay as it is until then.
  void write_all(std::string_view text, auto done) {
    set_deadline(limits_.read_timeout);
    if (tls_)
      return run_tls([this, text] { return tls_->write(text); }, while_open(std::move(done)));
    asio::async_write(socket_, asio::buffer(text), while_open(std::move(done)));
  }
  // Makes the attempt, and again after each wait that it asks for.
  void run_tls(std::function<TlsSession::Step()> attempt, Done done);
  // After the connections that are ready now, unless this one is closed by then.
  void take_turn(std::function<void()> resume);
  // Tries again in a moment, unless the connection is closed by then.
  void pause(Duration duration, std::function<void()> resume);

  void set_deadline(Duration from_now);
  // A trickle does not put the deadline off; a KiB does.
  void note_progress(std::size_t bytes);
  [[nodiscard]] bool is_overdue(Steady::time_point now) const { return now >= deadline_; }
  // Ends the connection so that the peer can still read what was written.
  void hang_up();
  void close();

  EventLoop& loop_;
  ConnectionLimits& limits_;
  Socket socket_;
  std::unique_ptr<TlsSession> tls_;
  ReadBuffer buffer_;
  Credits::Held tls_credit_;  // For what OpenSSL holds beyond an idle session.

 private:
  void read_tls(std::span<char> space, Done done);
  void await_tls(TlsSession::Outcome outcome, std::function<TlsSession::Step()> attempt, Done done);
  void drain();

  Credits::Held place_;
  Steady::time_point deadline_ = Steady::time_point::max();
  std::size_t bytes_since_deadline_ = 0;
};

}  // namespace tidemark
