#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace tidemark {

// The number that all of the text spells, if it is finite. `format` is as for std::from_chars.
template <typename Number = double>
std::optional<Number> number_in(std::string_view text, auto... format) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, format...);
  if (error != std::errc{} || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace tidemark
