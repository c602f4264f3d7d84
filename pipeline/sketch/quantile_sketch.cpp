#include "pipeline/sketch/quantile_sketch.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace tidemark {
namespace {

// A bucket is one word: a key that sorts as its value does, above a count.
constexpr int count_bits = 45;
constexpr std::int64_t key_of_zero = 1 << 18;

constexpr int fraction_bits = 52;
constexpr int dropped_bits = 46;
constexpr std::int64_t steps_per_octave = 1 << (fraction_bits - dropped_bits);
constexpr std::uint64_t octave = std::uint64_t{1} << fraction_bits;
// Octave 1 starts at 2^-1074, the least double, and the largest double is in octave 2098.
constexpr int octave_of_one = 1075;
constexpr std::int64_t last_step = 2099 * steps_per_octave - 1;

// How many buckets lie between zero and a positive value.
std::int64_t step_of(double magnitude) {
  auto bits = std::bit_cast<std::uint64_t>(magnitude);
  // A subnormal's bits count the least double; as a double of their own they gain an exponent.
  bits = bits >= octave ? bits + 52 * octave
                        : std::bit_cast<std::uint64_t>(static_cast<double>(bits)) - 1022 * octave;
  const std::uint64_t rounded = ((bits >> (dropped_bits - 1)) + 1) / 2;
  return std::min(static_cast<std::int64_t>(rounded), last_step);
}

std::int64_t signed_step_in(std::uint64_t bucket) {
  return static_cast<std::int64_t>(bucket >> count_bits) - key_of_zero;
}

std::uint64_t count_in(std::uint64_t bucket) {
  return bucket & SortedWords::count_mask<count_bits>;
}

double value_in(std::uint64_t bucket) {
  const std::int64_t signed_step = signed_step_in(bucket);
  if (signed_step == 0) return 0;
  const auto [octaves, steps] = std::div(std::abs(signed_step), steps_per_octave);
  const double magnitude = std::ldexp(1 + static_cast<double>(steps) / steps_per_octave,
                                      static_cast<int>(octaves) - octave_of_one);
  return signed_step < 0 ? -magnitude : magnitude;
}

}  // namespace

void QuantileSketch::add(double value) {
  const std::int64_t step = value == 0 ? 0 : step_of(std::abs(value));
  const auto key = static_cast<std::uint64_t>(key_of_zero + (value < 0 ? -step : step));
  buckets_.add<count_bits>(key << count_bits | 1);
}

void QuantileSketch::merge(const QuantileSketch& other) {
  buckets_.merge<count_bits>(other.buckets_);
}

double QuantileSketch::quantile(double q) const {
  std::uint64_t total = 0;
  for (const std::uint64_t bucket : buckets_.words()) total += count_in(bucket);
  // 0.07 * 100 is a little over 7 in binary, and must not be taken for rank 8.
  const double rank = std::min(q, 1.0) * static_cast<double>(total) * (1 - 1e-15);
  std::uint64_t passed = 0;
  for (const std::uint64_t bucket : buckets_.words()) {
    passed += count_in(bucket);
    if (static_cast<double>(passed) >= rank) return value_in(bucket);
  }
  return std::numeric_limits<double>::quiet_NaN();
}

void QuantileSketch::load(ByteReader& reader) {
  buckets_.load<count_bits>(reader);
  for (const std::uint64_t bucket : buckets_.words()) {
    if (count_in(bucket) == 0 || std::abs(signed_step_in(bucket)) > last_step) {
      throw std::runtime_error("a stored quantile sketch has an impossible bucket");
    }
  }
}

std::string QuantileSketch::export_json() const {
  std::string json = "[";
  for (const std::uint64_t bucket : buckets_.words()) {
    if (json.size() > 1) json += ',';
    fmt::format_to(std::back_inserter(json), "[{},{}]", value_in(bucket), count_in(bucket));
  }
  return json + ']';
}

}  // namespace tidemark
