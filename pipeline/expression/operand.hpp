#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "pipeline/expression/tree.hpp"

namespace tidemark::expression {

// SQL's three values, and `open` for what values that may still grow could turn either way.
enum class Truth : std::uint8_t { no, yes, missing, open };

constexpr Truth truth_if(bool condition) { return condition ? Truth::yes : Truth::no; }

// What a part of an expression is worth. Its number is an interval, as a rule of one point.
struct Operand {
  static constexpr double none = std::numeric_limits<double>::quiet_NaN();

  double least = none;
  double most = none;
  std::optional<std::string_view> text;
  bool is_quoted = false;
  bool is_open = false;  // It could yet be anything, or missing.

  static Operand exactly(double number) { return {number, number}; }
  static Operand open() { return {.is_open = true}; }

  [[nodiscard]] bool has_number() const { return !std::isnan(least); }
  [[nodiscard]] bool is_settled() const { return !is_open && !(least < most); }
  [[nodiscard]] bool is_missing() const { return !is_open && !has_number() && !text; }
};

Operand calculate(Operation operation, const Operand& left, const Operand& right);
Operand absolute(const Operand& operand);

Truth is_equal(const Operand& left, const Operand& right);
Truth is_less(const Operand& left, const Operand& right);
Truth matches(Operation operation, const Operand& subject, const Operand& pattern);

}  // namespace tidemark::expression
