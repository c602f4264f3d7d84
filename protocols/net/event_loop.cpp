#include "protocols/net/event_loop.hpp"

#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <future>

namespace tidemark {
namespace {

constexpr Duration sweep_period = 500ms;

}  // namespace

void EventLoop::start(const std::string& thread_name) {
  thread_ = start_thread(thread_name, [this] { io_.run(); });
}

void EventLoop::stop_reading() {
  run_and_wait([this] {
    is_stopping_ = true;
    for (LoopMember& connection : connections_) connection.stop();
  });
  // Behind any batch that is waiting for its turn to be submitted.
  run_and_wait([] {});
}

void EventLoop::set_credentials(const Credentials& credentials) {
  run_and_wait([&] {
    credentials_ = credentials;
    for (LoopMember& connection : connections_) connection.check_credentials();
  });
}

void EventLoop::run_and_wait(const std::function<void()>& task) {
  if (!thread_.joinable()) return task();
  asio::post(io_, std::packaged_task<void()>(task)).get();
}

bool EventLoop::make_room(const Credits& buffers, std::uint64_t bytes, const LoopMember& asker) {
  while (!buffers.has_room(bytes)) {
    if (!holders.evict_one(&asker)) return false;
  }
  return true;
}

void EventLoop::finish() {
  if (!thread_.joinable()) return;
  asio::post(io_, [this] { io_.stop(); });
  thread_.join();
}

void EventLoop::add(LoopMember& connection) {
  connections_.push_back(connection);
  if (!is_sweeping_) sweep();
}

void EventLoop::sweep() {
  is_sweeping_ = !connections_.empty();
  if (!is_sweeping_) return;
  sweep_timer_.expires_after(sweep_period);
  sweep_timer_.async_wait([this](ErrorCode) {
    const auto now = Steady::now();
    for (LoopMember& connection : connections_) connection.check_deadline(now);
    sweep();
  });
}

}  // namespace tidemark
