#pragma once

#include "protocols/json/read_options.hpp"
#include "protocols/json/scalar.hpp"

namespace tidemark {

inline constexpr std::int64_t year_10000 = 253'402'300'800'000;  // In epoch milliseconds.

struct ParsedTime {
  Time time{};
  const char* problem = nullptr;  // Completes "the time X ...".
  bool rests_on_arrival = false;  // It is a local time that the clocks showed twice.
};

ParsedTime parse_text_time(std::string_view text, const ReadOptions& options, Time arrival);

inline ParsedTime parse_numeric_time(const Decimal& number, TimeUnit unit) {
  int shift = 6 - 3 * static_cast<int>(unit);  // Decimal places from the unit to milliseconds.
  if (unit == TimeUnit::automatic) {
    // Under 1e11 is seconds, under 1e14 milliseconds, and so on.
    Decimal size = number;
    size.negative = false;
    const auto whole = size.floor_scaled(0).value_or(std::numeric_limits<std::int64_t>::max());
    shift = 3;
    for (const std::int64_t limit : {100'000'000'000, 100'000'000'000'000, 100'000'000'000'000'000})
      shift -= whole >= limit ? 3 : 0;
  }
  const auto milliseconds = number.floor_scaled(shift);
  if (!milliseconds || std::abs(*milliseconds) >= year_10000) {
    return {.problem = "is beyond the year 9999; is --time-unit right?"};
  }
  return {Time{Duration{*milliseconds}}};
}

// Floored to milliseconds. Text is followed as `Decimal::scan` requires.
inline ParsedTime parse_time(const Scalar& value, const ReadOptions& options, Time arrival) {
  if (value.type == Scalar::Type::number)
    return parse_numeric_time(value.number, options.time_unit);
  if (value.type != Scalar::Type::text) return parse_text_time("", options, arrival);
  Decimal number;
  return number.scan(value.text) ? parse_numeric_time(number, options.time_unit)
                                 : parse_text_time(value.text, options, arrival);
}

}  // namespace tidemark
