#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string_view>

namespace tidemark {

// A number in JSON's syntax, whether it was sent bare or as text: ±digits × 10^exponent. It stays
// decimal, since 1798848000.123 as a double lies in the millisecond before.
//
// Nothing takes its address, so that it can live in registers.
struct Decimal {
  std::uint64_t digits = 0;  // The first 19.
  std::int32_t exponent = 0;
  bool negative = false;
  bool truncated = false;  // Further digits were not all zero.
  bool is_integer = true;  // As written: no fraction and no exponent.

  // Whether all of the text is a number. It must be followed by a character that is no part of a
  // number, and by padding.
  bool scan(std::string_view text);

  // `text` is what was scanned. Infinite if it is too large.
  [[nodiscard]] double to_double(std::string_view text) const;

  // The value times 10^shift, rounded down; nothing if that has more than 18 digits.
  [[nodiscard]] std::optional<std::int64_t> floor_scaled(int shift) const;

  static bool is_digit(char character) { return static_cast<unsigned char>(character - '0') < 10; }

 private:
  static constexpr std::uint64_t eighteen_digits = 1'000'000'000'000'000'000;

  const char* scan_eight_digits(const char* text);
  const char* scan_digits(const char* text);
  // For the few numbers that are very long or have an exponent. It takes no note of a point.
  static std::optional<Decimal> rescan(std::string_view mantissa, std::string_view exponent_text);
  static double convert_exactly(std::string_view text, bool is_large);
};

// Times have ten digits or more. These are combined in pairs, then fours, then as one.
[[gnu::always_inline]] inline const char* Decimal::scan_eight_digits(const char* text) {
  constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
  std::uint64_t word = 0;
  std::memcpy(&word, text, sizeof word);
  word ^= '0' * each_byte;
  if ((((word + 6 * each_byte) | word) & 0xF0 * each_byte) != 0) return text;
  word = (word * 10 + (word >> 8)) & 0x00FF'00FF'00FF'00FF;
  word = (word * 100 + (word >> 16)) & 0x0000'FFFF'0000'FFFF;
  digits = (word * 10'000 + (word >> 32)) & 0xFFFF'FFFF;
  return text + sizeof word;
}

// Beyond 19 digits this wraps, which `scan` puts right.
[[gnu::always_inline]] inline const char* Decimal::scan_digits(const char* text) {
  for (std::uint64_t digit = 0;
       (digit = static_cast<unsigned char>(*text) - std::uint64_t{'0'}) < 10; ++text) {
    digits = digits * 10 + digit;
  }
  return text;
}

[[gnu::always_inline]] inline bool Decimal::scan(std::string_view text) {
  constexpr std::size_t longest_that_cannot_wrap = 19;
  const char* const end = text.data() + text.size();
  const char* next = text.data();
  negative = *next == '-';
  if (negative) ++next;
  if (!is_digit(*next)) return false;
  next = *next == '0' ? next + 1 : scan_digits(text.size() >= 8 ? scan_eight_digits(next) : next);
  if (*next == '.') {
    const char* const fraction = next + 1;
    next = scan_digits(fraction);
    if (next == fraction) return false;
    exponent = static_cast<std::int32_t>(fraction - next);
    is_integer = false;
  }
  if (next == end && text.size() <= longest_that_cannot_wrap) return true;
  if (next != end && (*next | 0x20) != 'e') return false;
  const auto whole = rescan({text.data(), next}, {next, end});
  if (!whole) return false;
  digits = whole->digits;
  exponent += whole->exponent;
  truncated = whole->truncated;
  is_integer = is_integer && next == end;
  return true;
}

[[gnu::always_inline]] inline double Decimal::to_double(std::string_view text) const {
  // With both factors exact as doubles, one operation rounds correctly (Clinger, 1990).
  static constexpr std::array powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  const auto places = static_cast<std::uint32_t>(-exponent);
  if (digits >> 53 != 0 || places >= powers.size()) return convert_exactly(text, exponent > 0);
  const double magnitude = static_cast<double>(static_cast<std::int64_t>(digits)) / powers[places];
  return negative ? -magnitude : magnitude;
}

inline std::optional<std::int64_t> Decimal::floor_scaled(int shift) const {
  static constexpr auto powers = [] {
    std::array<std::uint64_t, 20> table{1};
    for (std::size_t place = 1; place < table.size(); ++place) table[place] = table[place - 1] * 10;
    return table;
  }();
  std::uint64_t whole = digits;
  bool inexact = truncated;
  if (const int places = exponent + shift; places != 0) {
    const std::uint64_t power = powers[std::min<std::size_t>(std::abs(places), powers.size() - 1)];
    if (places < 0) {
      inexact = inexact || whole % power != 0;
      whole /= power;
    } else if (__builtin_mul_overflow(whole, power, &whole)) {
      return std::nullopt;
    }
  }
  if (whole >= eighteen_digits) return std::nullopt;
  const auto magnitude = static_cast<std::int64_t>(whole);
  return negative ? -magnitude - (inexact ? 1 : 0) : magnitude;
}

}  // namespace tidemark
