#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <utility>

namespace tidemark {

// Bounds the bytes that are on their way between threads.
class Credits {
 public:
  // Gives its bytes back when destroyed.
  class Held {
   public:
    Held() = default;
    Held(Credits& credits, std::uint64_t bytes) : credits_(&credits), bytes_(bytes) {
      credits.used_ += bytes;
    }
    Held(Held&& other) noexcept { swap(other); }
    Held& operator=(Held&& other) noexcept {
      Held(std::move(other)).swap(*this);
      return *this;
    }
    ~Held() {
      if (credits_ != nullptr) credits_->give_back(bytes_);
    }

   private:
    void swap(Held& other) noexcept {
      std::swap(credits_, other.credits_);
      std::swap(bytes_, other.bytes_);
    }

    Credits* credits_ = nullptr;
    std::uint64_t bytes_ = 0;
  };

  explicit Credits(std::uint64_t limit_bytes) : limit_bytes_(limit_bytes) {}

  [[nodiscard]] std::uint64_t limit_bytes() const { return limit_bytes_; }
  [[nodiscard]] std::uint64_t used_bytes() const { return used_; }
  [[nodiscard]] bool has_room(std::uint64_t bytes = 0) const {
    return used_ + bytes <= limit_bytes_;
  }

  // Takes them even beyond the limit, for a caller who has asked `has_room` beforehand.
  Held take(std::uint64_t bytes) { return {*this, bytes}; }

  Held wait_and_take(std::uint64_t bytes) {
    if (!has_room()) {
      std::unique_lock lock(mutex_);
      room_.wait(lock, [this] { return has_room(); });
    }
    return take(bytes);
  }

 private:
  void give_back(std::uint64_t bytes) {
    if (used_.fetch_sub(bytes) <= limit_bytes_) return;
    const std::scoped_lock lock(mutex_);
    room_.notify_all();
  }

  const std::uint64_t limit_bytes_;
  std::mutex mutex_;
  std::condition_variable room_;
  std::atomic<std::uint64_t> used_ = 0;
};

}  // namespace tidemark
