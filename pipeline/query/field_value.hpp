#pragma once

#include <strings.h>

#include <cmath>

#include "pipeline/events/packed_fields.hpp"
#include "pipeline/expression/expression.hpp"
#include "pipeline/number_in.hpp"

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
  const auto number = number_in(*field);
  return {field, number ? *number : switch_position(*field).value_or(NAN)};
}

}  // namespace tidemark
