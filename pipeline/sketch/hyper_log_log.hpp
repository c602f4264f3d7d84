#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pipeline/bytes.hpp"

namespace tidemark {

// HyperLogLog with Ertl's improved estimator (2017), which has no bias to correct at any count.
class HyperLogLog {
 public:
  // The standard error is 0.29%. At 16 bits it is 0.41%, which misses 1% in 1.4 runs of 100.
  static constexpr int index_bits = 17;
  static constexpr std::size_t register_count = std::size_t{1} << index_bits;

  void add(std::uint64_t hash);
  void merge(const HyperLogLog& other);
  [[nodiscard]] double estimate() const;

  [[nodiscard]] std::span<const std::uint8_t> registers() const { return registers_; }
  void save(ByteWriter& writer) const { writer(bytes_of(registers_)); }
  void load(ByteReader& reader);

 private:
  void recount();

  std::vector<std::uint8_t> registers_ = std::vector<std::uint8_t>(register_count);
  // All that the estimate needs, in whole numbers so that the order of updates cannot matter.
  std::uint64_t unset_ = register_count;
  std::uint64_t weight_ = 0;
};

}  // namespace tidemark
