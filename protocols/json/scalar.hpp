#pragma once

#include <string>

#include "protocols/json/number.hpp"

namespace tidemark {

// The value of a field. It is never null: a null field is absent.
struct Scalar {
  enum class Type : std::uint8_t { text, number, boolean, container };

  std::string_view text;  // Unescaped for text, and as written for the others.
  Decimal number;         // Only of a number.
  Type type = Type::container;

  [[nodiscard]] bool is_fractional() const { return type == Type::number && !number.is_integer; }

  // For messages: short, and in quotes if it is text.
  [[nodiscard]] std::string show() const;
};

}  // namespace tidemark
