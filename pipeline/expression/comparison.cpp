#include <algorithm>
#include <compare>

#include "pipeline/characters.hpp"
#include "pipeline/expression/operand.hpp"

namespace tidemark::expression {
namespace {

// Quotes ask for a comparison of text, where the other side has any.
bool are_numbers(const Operand& left, const Operand& right) {
  return left.has_number() && right.has_number() && !(left.is_quoted && right.text) &&
         !(right.is_quoted && left.text);
}

// Empty unless it is written as an integer.
std::string_view digits_of(const Operand& operand) {
  std::string_view digits = operand.text.value_or("");
  digits.remove_prefix(std::min(digits.find_first_not_of("-0"), digits.size()));
  return std::ranges::all_of(digits, is_digit) ? digits : "";
}

// Orders two numbers that are the same double: long integers may still differ in their digits.
std::strong_ordering order_beyond_rounding(const Operand& left, const Operand& right) {
  if (std::abs(left.least) < 0x1p53) return std::strong_ordering::equal;
  const std::string_view first = digits_of(left);
  const std::string_view second = digits_of(right);
  if (first.empty() || second.empty()) return std::strong_ordering::equal;
  const auto order = std::pair(first.size(), first) <=> std::pair(second.size(), second);
  return left.least > 0 ? order : 0 <=> order;
}

}  // namespace

Truth is_equal(const Operand& left, const Operand& right) {
  if (left.is_open || right.is_open) return Truth::open;
  if (left.is_missing() || right.is_missing()) return Truth::missing;
  if (!are_numbers(left, right)) return truth_if(left.text == right.text);
  if (left.most < right.least || right.most < left.least) return Truth::no;
  if (!left.is_settled() || !right.is_settled()) return Truth::open;
  return truth_if(std::is_eq(order_beyond_rounding(left, right)));
}

Truth is_less(const Operand& left, const Operand& right) {
  if (left.is_open || right.is_open) return Truth::open;
  if (!are_numbers(left, right)) {
    // "n/a" is neither above nor below 50000.
    const bool are_alike =
        left.is_quoted || right.is_quoted || left.has_number() == right.has_number();
    return are_alike && left.text && right.text ? truth_if(left.text < right.text) : Truth::missing;
  }
  if (left.most < right.least) return Truth::yes;
  if (left.least > right.most) return Truth::no;
  if (left.is_settled() && right.is_settled()) {
    return truth_if(std::is_lt(order_beyond_rounding(left, right)));
  }
  return left.least == right.most ? Truth::no : Truth::open;
}

}  // namespace tidemark::expression
