#include "protocols/net/event_loop.hpp"

#include <boost/asio/post.hpp>
#include <future>

namespace tidemark {
namespace {

constexpr Duration sweep_period = 500ms;

}  // namespace

Connection::Connection(EventLoop& loop, Socket socket, ConnectionLimits& limits)
    : loop_(loop),
      limits_(limits),
      socket_(std::move(socket)),
      buffer_(limits.buffers),
      place_(limits.connections.take(1)) {
  ErrorCode ignored;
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

void Connection::set_deadline(Duration from_now) {
  deadline_ = from_now == forever ? Steady::time_point::max() : Steady::now() + from_now;
  bytes_since_deadline_ = 0;
}

void Connection::note_progress(std::size_t bytes) {
  bytes_since_deadline_ += bytes;
  if (bytes_since_deadline_ >= KiB) set_deadline(limits_.read_timeout);
}

void Connection::close() {
  ErrorCode ignored;
  std::ignore = socket_.close(ignored);
}

void EventLoop::start(const std::string& thread_name) {
  thread_ = start_thread(thread_name, [this] { io_.run(); });
}

void EventLoop::stop_reading() {
  if (!thread_.joinable()) return;
  std::promise<void> stopped;
  asio::post(io_, [&] {
    is_stopping_ = true;
    for (Connection& connection : connections_) connection.stop();
    // Behind any batch that is waiting for its turn to be submitted.
    asio::post(io_, [&] { stopped.set_value(); });
  });
  stopped.get_future().wait();
}

void EventLoop::finish() {
  if (!thread_.joinable()) return;
  asio::post(io_, [this] { io_.stop(); });
  thread_.join();
}

void EventLoop::add(Connection& connection) {
  connections_.push_back(connection);
  if (!is_sweeping_) sweep();
}

void EventLoop::sweep() {
  is_sweeping_ = !connections_.empty();
  if (!is_sweeping_) return;
  sweep_timer_.expires_after(sweep_period);
  sweep_timer_.async_wait([this](ErrorCode) {
    const auto now = Steady::now();
    for (Connection& connection : connections_) connection.check_deadline(now);
    sweep();
  });
}

}  // namespace tidemark
