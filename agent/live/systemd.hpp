#pragma once

#include <thread>

#include "pipeline/runtime/pipeline.hpp"

// What the agent tells systemd. Without $NOTIFY_SOCKET all of this does nothing, and starts no
// thread.
namespace tidemark::systemd {

// Keeps the start from timing out, for as long as the thread lives.
[[nodiscard]] std::jthread extend_start();

// Says that the agent is ready, then keeps its status current. It feeds the watchdog, and keeps a
// stop from timing out, only while the pipeline makes progress.
class Reporter {
 public:
  // `pipeline` has been started.
  explicit Reporter(Pipeline& pipeline);

  void reload(const std::function<void()>& action);
  void begin_stop();

 private:
  void report();
  [[nodiscard]] std::string status() const;

  Pipeline& pipeline_;
  std::atomic<bool> is_stopping_ = false;
  // For the thread.
  std::string last_status_;
  Steady::time_point last_progress_ = Steady::now();
  std::jthread thread_;
};

}  // namespace tidemark::systemd
