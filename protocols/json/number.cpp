#include "protocols/json/number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tidemark {

std::optional<Decimal> Decimal::rescan(std::string_view mantissa, std::string_view exponent_text) {
  Decimal number;
  for (const char character : mantissa) {
    if (!is_digit(character)) continue;
    if (number.digits < eighteen_digits) {
      number.digits = number.digits * 10 + static_cast<unsigned>(character - '0');
    } else {
      number.truncated = number.truncated || character != '0';
      ++number.exponent;
    }
  }
  if (exponent_text.empty()) return number;

  constexpr std::int32_t beyond_any_double = 100'000'000;
  exponent_text.remove_prefix(1);
  const bool downward = exponent_text.starts_with('-');
  if (downward || exponent_text.starts_with('+')) exponent_text.remove_prefix(1);
  if (exponent_text.empty() || !std::ranges::all_of(exponent_text, is_digit)) return std::nullopt;
  std::int32_t written = 0;
  for (const char digit : exponent_text)
    written = std::min(written * 10 + (digit - '0'), beyond_any_double);
  number.exponent += downward ? -written : written;
  return number;
}

double Decimal::convert_exactly(std::string_view text, bool is_large) {
  double value = 0;
  const auto result = std::from_chars(text.begin(), text.end(), value);
  const bool overflowed = result.ec == std::errc::result_out_of_range && is_large;
  if (!overflowed) return value;
  return text.starts_with('-') ? -HUGE_VAL : HUGE_VAL;
}

}  // namespace tidemark
