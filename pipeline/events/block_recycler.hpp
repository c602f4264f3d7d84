#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "pipeline/bytes.hpp"

namespace tidemark {

// An allocator that keeps a few blocks of the size that a full batch takes. Freed memory otherwise
// goes straight back to the system, and each batch would begin with page faults.
template <typename T>
struct BlockRecycler {
  using value_type = T;
  static constexpr std::size_t block_items = 120 * KiB / sizeof(T);

  T* allocate(std::size_t count) {
    if (count == block_items) {
      const std::scoped_lock lock(mutex);
      if (spare_count > 0) return spare.at(--spare_count);
    }
    return std::allocator<T>().allocate(count);
  }

  void deallocate(T* block, std::size_t count) {
    if (count == block_items) {
      const std::scoped_lock lock(mutex);
      if (spare_count < spare.size()) {
        spare[spare_count++] = block;
        return;
      }
    }
    std::allocator<T>().deallocate(block, count);
  }

  bool operator==(const BlockRecycler&) const = default;

  static inline std::mutex mutex;
  static inline std::array<T*, 16> spare{};
  static inline std::size_t spare_count = 0;
};

}  // namespace tidemark
