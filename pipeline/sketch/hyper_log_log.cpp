#include "pipeline/sketch/hyper_log_log.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace tidemark {
namespace {

constexpr int highest_rank = 64 - HyperLogLog::index_bits;

// 2^-rank in units of 2^-highest_rank. Unset registers are counted apart.
constexpr auto weights = [] {
  std::array<std::uint64_t, highest_rank + 1> table{};
  for (int rank = 1; rank <= highest_rank; ++rank) {
    table[rank] = std::uint64_t{1} << (highest_rank - rank);
  }
  return table;
}();

// The paper's sigma: what unset registers stand for, given their share.
double sigma(double share) {
  double sum = share;
  for (int term = 0; term < 64; ++term) {
    share *= share;
    if (share < 1e-30) break;
    sum += std::ldexp(share, term);
  }
  return sum;
}

}  // namespace

void HyperLogLog::add(std::uint64_t hash) {
  const int rank = std::min(std::countl_zero(hash << index_bits) + 1, highest_rank);
  std::uint8_t& held = registers_[hash >> (64 - index_bits)];
  if (rank <= held) return;
  if (held == 0) --unset_;
  weight_ += weights[rank] - weights[held];
  held = static_cast<std::uint8_t>(rank);
}

void HyperLogLog::merge(const HyperLogLog& other) {
  std::ranges::transform(registers_, other.registers_, registers_.begin(),
                         [](std::uint8_t own, std::uint8_t its) { return std::max(own, its); });
  recount();
}

// The paper's correction for full registers is left out: it matters only near 2^63 values.
double HyperLogLog::estimate() const {
  constexpr auto size = static_cast<double>(register_count);
  const double sum = size * sigma(static_cast<double>(unset_) / size) +
                     std::ldexp(static_cast<double>(weight_), -highest_rank);
  return size * size / (2 * std::numbers::ln2 * sum);
}

void HyperLogLog::load(ByteReader& reader) {
  const auto bytes = reader.read<std::string_view>();
  const auto is_rank = [](unsigned char byte) { return byte <= highest_rank; };
  if (bytes.size() != register_count || !std::ranges::all_of(bytes, is_rank)) {
    throw std::runtime_error("a stored distinct sketch has impossible registers");
  }
  registers_.assign(bytes.begin(), bytes.end());
  recount();
}

void HyperLogLog::recount() {
  std::uint64_t weight = 0;
  for (const std::uint8_t rank : registers_) weight += weights[rank];
  weight_ = weight;
  unset_ = static_cast<std::uint64_t>(std::ranges::count(registers_, std::uint8_t{0}));
}

}  // namespace tidemark
