#include <algorithm>
#include <functional>

#include "pipeline/expression/operand.hpp"

namespace tidemark::expression {
namespace {

// Infinite bounds stand for large numbers, so where they give NaN the limit is zero.
Operand spanning(const Operand& left, const Operand& right, auto combine) {
  const auto corner = [&](double first, double second) {
    const double result = combine(first, second);
    return std::isnan(result) ? 0 : result;
  };
  const auto [least, most] =
      std::minmax({corner(left.least, right.least), corner(left.least, right.most),
                   corner(left.most, right.least), corner(left.most, right.most)});
  return {least, most};
}

Operand unchecked(Operation operation, const Operand& left, const Operand& right) {
  if (operation == Operation::add) return {left.least + right.least, left.most + right.most};
  if (operation == Operation::subtract) return {left.least - right.most, left.most - right.least};
  if (operation == Operation::multiply) return spanning(left, right, std::multiplies{});
  if (right.least <= 0 && right.most >= 0) return right.is_settled() ? Operand{} : Operand::open();
  if (operation == Operation::divide) return spanning(left, right, std::divides{});
  if (!left.is_settled() || !right.is_settled()) return Operand::open();
  return Operand::exactly(std::fmod(left.least, right.least));
}

}  // namespace

Operand calculate(Operation operation, const Operand& left, const Operand& right) {
  if (left.is_open || right.is_open) return Operand::open();
  if (!left.has_number() || !right.has_number()) return {};
  const Operand result = unchecked(operation, left, right);
  const bool overflowed = result.is_settled() && !std::isfinite(result.least);
  return overflowed ? Operand{} : result;
}

Operand absolute(const Operand& operand) {
  if (!operand.has_number()) return {.is_open = operand.is_open};
  return {std::max({operand.least, -operand.most, 0.0}), std::max(-operand.least, operand.most)};
}

}  // namespace tidemark::expression
