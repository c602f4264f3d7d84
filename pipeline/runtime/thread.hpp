#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace tidemark {

// An exception that escapes `body` is logged and ends the process at once with status 1, so that no
// reply follows a failed sync. The next start recovers from what the disk holds.
std::jthread start_thread(const std::string& name, std::function<void()> body);

// A value that one thread publishes and others copy.
template <typename T>
class Published {
 public:
  void set(T value) {
    const std::scoped_lock lock(mutex_);
    value_ = std::move(value);
  }
  [[nodiscard]] T get() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

 private:
  mutable std::mutex mutex_;
  T value_{};
};

}  // namespace tidemark
