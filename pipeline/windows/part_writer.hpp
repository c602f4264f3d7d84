#pragma once

#include <functional>

#include "pipeline/bytes.hpp"

namespace tidemark {

// A piece of a checkpoint that can be loaded without the others, by any number of shards.
struct StatePart {
  std::string bytes;
  std::uint32_t groups = 0;
};

// Gathers whole items into parts, each of which opens with the same heading.
class PartWriter {
 public:
  // Small parts bound both the memory of a checkpoint and what one damaged byte costs.
  static constexpr std::size_t part_bytes = 64 * KiB;

  PartWriter(std::string heading, const std::function<void(StatePart)>& put)
      : heading_(std::move(heading)), put_(put) {}

  ByteWriter& begin(auto kind) {
    if (is_full()) finish();
    writer_(kind);
    return writer_;
  }
  void count_group() { ++groups_; }
  [[nodiscard]] bool is_full() const { return writer_.size() >= part_bytes; }

  void finish() { put_({heading_ + writer_.take(), std::exchange(groups_, 0)}); }

 private:
  std::string heading_;
  const std::function<void(StatePart)>& put_;
  ByteWriter writer_;
  std::uint32_t groups_ = 0;
};

}  // namespace tidemark
