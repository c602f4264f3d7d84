#pragma once

#include <strings.h>

#include <charconv>
#include <cmath>

#include "pipeline/events/packed_fields.hpp"
#include "pipeline/expression/expression.hpp"

namespace tidemark {

// The number that true, false, on or off stands for, in any letter case.
inline std::optional<double> switch_position(std::string_view text) {
  const auto is = [&](std::string_view word) {
    return text.size() == word.size() && ::strncasecmp(text.data(), word.data(), word.size()) == 0;
  };
  if (is("on") || is("true")) return 1;
  if (is("off") || is("false")) return 0;
  return std::nullopt;
}

// A field as an expression sees it: text, and also a number if it reads as one.
inline Value value_of(const FieldText& field) {
  if (!field) return {};
  double number = 0;
  const auto [end, error] = std::from_chars(field->begin(), field->end(), number);
  const bool is_number = error == std::errc{} && end == field->end() && std::isfinite(number);
  return {field, is_number ? number : switch_position(*field).value_or(NAN)};
}

}  // namespace tidemark
