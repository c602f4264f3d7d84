#include "protocols/net/connection.hpp"

#include <boost/asio/post.hpp>

namespace tidemark {
namespace {

using Outcome = TlsSession::Outcome;

constexpr Duration drain_time = 5s;
constexpr std::uint64_t tls_record_bytes = 20 * KiB;

ErrorCode error_of(Outcome outcome) {
  if (outcome == Outcome::done) return {};
  if (outcome == Outcome::ended) return asio::error::eof;
  return outcome == Outcome::failed ? asio::error::connection_reset : asio::error::no_buffer_space;
}

}  // namespace

Connection::Connection(EventLoop& loop, Peer peer, ConnectionLimits& limits)
    : loop_(loop),
      limits_(limits),
      socket_(std::move(peer.socket)),
      tls_(std::move(peer.tls)),
      buffer_(limits.buffers),
      place_(limits.connections.take(1)) {
  ErrorCode ignored;
  std::ignore = socket_.non_blocking(true, ignored);
  std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  // A peer that has vanished is noticed in the end even if nothing is awaited from it.
  std::ignore = socket_.set_option(asio::socket_base::keep_alive(true), ignored);
  loop.add(*this);
}

void Connection::check_deadline(Steady::time_point now) {
  if (!is_overdue(now)) return;
  ErrorCode ignored;
  std::ignore = socket_.cancel(ignored);
}

void Connection::check_credentials() {
  if (tls_ && !tls_->client_is_trusted_by(*loop_.credentials().tls)) close();
}

void Connection::evict() {
  close();
  buffer_.clear();
  tls_.reset();
  tls_credit_ = {};
}

void Connection::read_tls(std::span<char> space, Done done) {
  const auto attempt = [this, space] { return tls_->read(space); };
  if (tls_->has_input()) return run_tls(attempt, std::move(done));
  await_tls(Outcome::awaits_input, attempt, std::move(done));
}

void Connection::run_tls(std::function<TlsSession::Step()> attempt, Done done) {
  const auto [outcome, bytes] = attempt();
  const bool must_wait = outcome == Outcome::awaits_input || outcome == Outcome::awaits_output;
  if (must_wait && !tls_->is_established())
    return await_tls(outcome, std::move(attempt), std::move(done));

  // A record that is half read or half written keeps its buffer.
  const bool holds_record = outcome == Outcome::awaits_output || tls_->has_input();
  tls_credit_ = limits_.buffers.take(holds_record ? tls_record_bytes : 0);
  if (must_wait && holds_record && deadline_ == Steady::time_point::max())
    set_deadline(limits_.read_timeout);
  if (must_wait && (!holds_record || loop_.make_room(limits_.buffers, 0, *this)))
    return await_tls(outcome, std::move(attempt), std::move(done));
  asio::post(loop_.executor(), [done = std::move(done), error = error_of(outcome), size = bytes] {
    done(error, size);
  });
}

void Connection::await_tls(Outcome outcome, std::function<TlsSession::Step()> attempt, Done done) {
  socket_.async_wait(
      outcome == Outcome::awaits_input ? Socket::wait_read : Socket::wait_write,
      [this, attempt = std::move(attempt), done = std::move(done)](ErrorCode error) mutable {
        if (error || !socket_.is_open()) return done(error, 0);
        run_tls(std::move(attempt), std::move(done));
      });
}

void Connection::take_turn(std::function<void()> resume) {
  asio::post(loop_.executor(), [self = shared_from_this(), resume = std::move(resume)] {
    if (self->socket_.is_open()) resume();
  });
}

void Connection::pause(Duration duration, std::function<void()> resume) {
  const auto timer = std::make_shared<Timer>(loop_.executor(), duration);
  timer->async_wait([self = shared_from_this(), timer, resume = std::move(resume)](ErrorCode) {
    if (self->socket_.is_open()) resume();
  });
}

void Connection::set_deadline(Duration from_now) {
  deadline_ = from_now == forever ? Steady::time_point::max() : Steady::now() + from_now;
  bytes_since_deadline_ = 0;
}

void Connection::note_progress(std::size_t bytes) {
  bytes_since_deadline_ += bytes;
  if (bytes_since_deadline_ >= KiB) set_deadline(limits_.read_timeout);
}

// Closing with unread input would reset the connection, and the peer might never see why.
void Connection::hang_up() {
  if (tls_) tls_->say_goodbye();
  tls_.reset();
  tls_credit_ = {};
  buffer_.clear();
  ErrorCode ignored;
  std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
  loop_.holders.leave(*this);
  loop_.idlers.join(*this);
  set_deadline(drain_time);
  drain();
}

void Connection::drain() {
  read_some([this](ErrorCode error, std::size_t) {
    if (!error && !is_overdue(Steady::now())) drain();
  });
}

void Connection::close() {
  ErrorCode ignored;
  std::ignore = socket_.close(ignored);
}

}  // namespace tidemark
