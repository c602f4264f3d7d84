#pragma once

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include "pipeline/runtime/credits.hpp"
#include "pipeline/runtime/thread.hpp"
#include "protocols/net/loop_member.hpp"
#include "protocols/security/credentials.hpp"

namespace tidemark {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

// Concrete executors: the type-erased default costs time on every operation.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Timer = asio::basic_waitable_timer<Steady, asio::wait_traits<Steady>, Executor>;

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
  void add(LoopMember& connection);

  [[nodiscard]] const Credentials& credentials() const { return credentials_; }
  // From the owner's thread. Returns once they are in force.
  void set_credentials(const Credentials& credentials);

  // Whether there is room for `bytes`, once slow holders other than `asker` have been evicted.
  bool make_room(const Credits& buffers, std::uint64_t bytes, const LoopMember& asker);

  EvictionQueue idlers{&LoopMember::among_idlers};    // They hold a place among the connections.
  EvictionQueue holders{&LoopMember::among_holders};  // They hold buffers as well.

 private:
  void run_and_wait(const std::function<void()>& task);
  void sweep();

  Credentials credentials_;
  List<LoopMember> connections_;
  asio::io_context io_{1};
  asio::executor_work_guard<Executor> keep_running_ = asio::make_work_guard(io_);
  Timer sweep_timer_{io_};
  bool is_sweeping_ = false;
  bool is_stopping_ = false;
  std::jthread thread_;
};

}  // namespace tidemark
