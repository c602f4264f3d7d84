#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tidemark {

// A number in JSON's syntax, whether it was sent bare or as text: ±digits × 10^exponent. It stays
// decimal, since 1798848000.123 as a double lies in the millisecond before.
struct Decimal {
  std::uint64_t digits = 0;  // The first 19.
  std::int32_t exponent = 0;
  bool negative = false;
  bool truncated = false;  // Further digits were not all zero.
  bool is_integer = true;  // As written: no fraction and no exponent.

  // Reads as much as is a number, and returns where that ends: null if nothing is.
  // The text must be followed by a character that is no part of a number.
  const char* scan(const char* text);

  // `text` is what was scanned. Infinite if it is too large.
  [[nodiscard]] double to_double(std::string_view text) const;

  // The value times 10^shift, rounded down; nothing if that has more than 18 digits.
  [[nodiscard]] std::optional<std::int64_t> floor_scaled(int shift) const;

 private:
  static bool is_digit(char character) { return static_cast<unsigned char>(character - '0') < 10; }
  const char* scan_digits(const char* text, bool in_fraction);
  const char* scan_exponent(const char* text);
  [[nodiscard]] double convert_exactly(std::string_view text) const;
};

inline const char* Decimal::scan_digits(const char* text, bool in_fraction) {
  constexpr std::uint64_t full = 1'000'000'000'000'000'000;
  const char* const begin = text;
  std::uint64_t value = digits;
  for (; is_digit(*text) && value < full; ++text)
    value = value * 10 + static_cast<unsigned>(*text - '0');
  digits = value;
  if (in_fraction) exponent -= static_cast<std::int32_t>(text - begin);
  for (; is_digit(*text); ++text) {
    truncated = truncated || *text != '0';
    if (!in_fraction) ++exponent;
  }
  return text;
}

inline const char* Decimal::scan(const char* text) {
  *this = {};
  negative = *text == '-';
  if (negative) ++text;
  if (!is_digit(*text)) return nullptr;
  text = *text == '0' ? text + 1 : scan_digits(text, false);
  if (*text == '.') {
    if (!is_digit(text[1])) return nullptr;
    is_integer = false;
    text = scan_digits(text + 1, true);
  }
  return *text == 'e' || *text == 'E' ? scan_exponent(text + 1) : text;
}

inline double Decimal::to_double(std::string_view text) const {
  // With both factors exact as doubles, one operation rounds correctly (Clinger, 1990).
  static constexpr std::array powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                     1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  const auto places = static_cast<std::uint32_t>(-exponent);
  if (digits >> 53 != 0 || places >= powers.size()) return convert_exactly(text);
  const double magnitude = static_cast<double>(static_cast<std::int64_t>(digits)) / powers[places];
  return negative ? -magnitude : magnitude;
}

inline std::optional<std::int64_t> Decimal::floor_scaled(int shift) const {
  constexpr std::uint64_t limit = 1'000'000'000'000'000'000;
  std::uint64_t whole = digits;
  bool inexact = truncated;
  int places = exponent + shift;
  for (; places < 0 && whole > 0; ++places, whole /= 10) inexact = inexact || whole % 10 != 0;
  for (; places > 0 && whole > 0 && whole < limit; --places) whole *= 10;
  if (whole >= limit) return std::nullopt;
  const auto magnitude = static_cast<std::int64_t>(whole);
  return negative ? -magnitude - (inexact ? 1 : 0) : magnitude;
}

}  // namespace tidemark
