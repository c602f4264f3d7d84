#include "protocols/json/number.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

namespace tidemark {

const char* Decimal::scan_exponent(const char* text) {
  constexpr std::int32_t beyond_any_double = 100'000'000;
  is_integer = false;
  const bool downward = *text == '-';
  if (downward || *text == '+') ++text;
  if (!is_digit(*text)) return nullptr;
  std::int32_t written = 0;
  for (; is_digit(*text); ++text)
    written = std::min(written * 10 + (*text - '0'), beyond_any_double);
  exponent += downward ? -written : written;
  return text;
}

double Decimal::convert_exactly(std::string_view text) const {
  double value = 0;
  const auto result = std::from_chars(text.begin(), text.end(), value);
  const bool too_large = result.ec == std::errc::result_out_of_range && exponent > 0;
  return too_large ? std::numeric_limits<double>::infinity() : value;
}

}  // namespace tidemark
