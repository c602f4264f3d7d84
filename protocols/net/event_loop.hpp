#pragma once

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/intrusive/list.hpp>

#include "pipeline/runtime/queue.hpp"
#include "pipeline/runtime/thread.hpp"
#include "protocols/net/read_buffer.hpp"

namespace tidemark {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

// Concrete executors: the type-erased default costs time on every operation.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Timer = asio::basic_waitable_timer<Steady, asio::wait_traits<Steady>, Executor>;

// What all the connections of one listener or more may take together.
struct ConnectionLimits {
  ConnectionLimits(std::uint64_t most_connections, std::uint64_t buffer_bytes, Duration timeout)
      : connections(most_connections), buffers(buffer_bytes), read_timeout(timeout) {}

  Credits connections;
  Credits buffers;
  Duration read_timeout;  // For each KiB of a request that has begun.
};

class EventLoop;

// One accepted socket. It belongs to its loop's thread, and lives while it has work under way.
class Connection : public boost::intrusive::list_base_hook<
                       boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  Connection(EventLoop& loop, Socket socket, ConnectionLimits& limits);
  virtual ~Connection() = default;

  // Aborts the operation under way if it is overdue.
  void check_deadline(Steady::time_point now);
  // The agent is stopping. A reply that is owed is still sent.
  virtual void stop() = 0;

 protected:
  void set_deadline(Duration from_now);
  // A trickle does not put the deadline off; a KiB does.
  void note_progress(std::size_t bytes);
  [[nodiscard]] bool is_overdue(Steady::time_point now) const { return now >= deadline_; }
  void close();

  EventLoop& loop_;
  ConnectionLimits& limits_;
  Socket socket_;
  ReadBuffer buffer_;

 private:
  Credits::Held place_;
  Steady::time_point deadline_ = Steady::time_point::max();
  std::size_t bytes_since_deadline_ = 0;
};

// A thread that serves connections. One sweep checks all their deadlines, where a timer on each
// operation would cost more than a small request does.
class EventLoop {
 public:
  void start(const std::string& thread_name);
  // Returns once no connection will submit anything more.
  void stop_reading();
  // Runs what has been posted, and ends the thread. The owner must call it after `start`.
  void finish();

  [[nodiscard]] Executor executor() { return io_.get_executor(); }
  [[nodiscard]] bool is_stopping() const { return is_stopping_; }
  void add(Connection& connection);

 private:
  void sweep();

  boost::intrusive::list<Connection, boost::intrusive::constant_time_size<false>> connections_;
  asio::io_context io_{1};
  asio::executor_work_guard<Executor> keep_running_ = asio::make_work_guard(io_);
  Timer sweep_timer_{io_};
  bool is_sweeping_ = false;
  bool is_stopping_ = false;
  std::jthread thread_;
};

}  // namespace tidemark
