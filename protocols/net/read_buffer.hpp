#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>

#include "pipeline/bytes.hpp"
#include "pipeline/runtime/credits.hpp"
#include "protocols/json/padding.hpp"

namespace tidemark {

// Received bytes, followed by the padding that the JSON reader needs. Beyond its first small size
// it draws on a budget that all connections share.
class ReadBuffer {
 public:
  static constexpr std::size_t smallest_bytes = 4 * KiB;

  explicit ReadBuffer(Credits& budget) : budget_(budget) { reallocate(smallest_bytes); }

  [[nodiscard]] char* data() { return bytes_.get(); }
  [[nodiscard]] std::string_view text() const { return {bytes_.get(), size_}; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool has_grown() const { return capacity_ > smallest_bytes; }

  [[nodiscard]] std::span<char> free_space() { return {data() + size_, capacity_ - size_}; }
  void commit(std::size_t bytes) {
    size_ += bytes;
    std::memset(data() + size_, 0, padding_bytes);
  }

  void erase(std::size_t from, std::size_t bytes) {
    std::memmove(data() + from, data() + from + bytes, size_ - from - bytes);
    size_ -= bytes;
    commit(0);
  }

  // Grows in steps towards `wanted_bytes`, so that a sender pays only for what it has really sent.
  // False if the budget is spent. Large buffers leave part of it to small ones.
  [[nodiscard]] bool grow(std::size_t wanted_bytes) {
    constexpr std::size_t large_bytes = 256 * KiB;
    const std::size_t bytes = std::min(wanted_bytes, capacity_ * (capacity_ < large_bytes ? 4 : 2));
    if (!budget_.has_room(bytes + (bytes > large_bytes ? budget_.limit_bytes() / 8 : 0)))
      return false;
    reallocate(bytes);
    return true;
  }

  void clear() {
    size_ = 0;
    shrink();
  }

  void shrink() {
    std::size_t bytes = smallest_bytes;
    while (bytes <= size_) bytes *= 4;
    if (bytes < capacity_) reallocate(bytes);
  }

 private:
  void reallocate(std::size_t bytes) {
    auto fresh = std::make_unique_for_overwrite<char[]>(bytes + padding_bytes);
    if (size_ > 0) std::memcpy(fresh.get(), data(), size_);
    bytes_ = std::move(fresh);
    capacity_ = bytes;
    credit_ = budget_.take(bytes - smallest_bytes);
    commit(0);
  }

  Credits& budget_;
  Credits::Held credit_;
  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace tidemark
