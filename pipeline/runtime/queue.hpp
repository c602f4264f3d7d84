#pragma once

#include <concurrentqueue.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "pipeline/host_time.hpp"

namespace tidemark {

// Lets one thread sleep until another has news. Ringing takes no lock while that thread is awake.
class Doorbell {
 public:
  void ring() {
    rung_ = true;
    if (!sleeping_) return;
    {
      const std::scoped_lock lock(mutex_);
    }
    woken_.notify_one();
  }

  // Returns at once if it was rung since the last wait.
  void wait_until(Steady::time_point deadline = Steady::time_point::max()) {
    if (rung_.exchange(false)) return;
    std::unique_lock lock(mutex_);
    sleeping_ = true;
    woken_.wait_until(lock, deadline, [this] { return rung_.exchange(false); });
    sleeping_ = false;
  }

 private:
  std::atomic<bool> rung_ = false;
  std::atomic<bool> sleeping_ = false;
  std::mutex mutex_;
  std::condition_variable woken_;
};

// A lock-free queue with one consumer. Order holds for each producing thread. It has no bound of
// its own: items carry credits. moodycamel's blocking queue is not used, as it spins before it
// sleeps and times its waits by the wall clock, which can step.
template <typename T>
class Queue {
 public:
  void push(T item) {
    push_quietly(std::move(item));
    doorbell.ring();
  }

  void push_quietly(T item) {
    if (!items_.enqueue(std::move(item))) throw std::bad_alloc();
    ++size_;
  }

  std::optional<T> pop() {
    if (size_ == 0) return std::nullopt;
    // A failed dequeue does not prove that the queue is empty; the count does.
    std::optional<T> item(std::in_place);
    while (!items_.try_dequeue(*item)) {
    }
    --size_;
    return item;
  }

  Doorbell doorbell;

 private:
  moodycamel::ConcurrentQueue<T> items_;
  std::atomic<std::size_t> size_ = 0;
};

}  // namespace tidemark
