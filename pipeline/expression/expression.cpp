#include "pipeline/expression/expression.hpp"

#include <algorithm>

#include "pipeline/expression/operand.hpp"
#include "pipeline/expression/tokens.hpp"

namespace tidemark {
namespace expression {
namespace {

Truth opposite(Truth truth) {
  return truth == Truth::yes || truth == Truth::no ? truth_if(truth == Truth::no) : truth;
}

// Whether the test is true of any node.
Truth any_of(std::span<const Node> nodes, auto test) {
  Truth result = Truth::no;
  for (const Node& node : nodes) {
    const Truth truth = test(node);
    if (truth == Truth::yes) return truth;
    result = std::max(result, truth);
  }
  return result;
}

// Any node can be asked for its value or its truth; each function hands the other's kinds over.
class Evaluator {
 public:
  explicit Evaluator(std::span<const Value> values) : values_(values) {}

  [[nodiscard]] Truth truth(const Node& node) const {
    const std::span<const Node> parts = node.operands;
    switch (node.operation) {
      case Operation::any:
        return any_of(parts, [&](const Node& part) { return truth(part); });
      case Operation::all:
        return opposite(any_of(parts, [&](const Node& part) { return opposite(truth(part)); }));
      case Operation::opposite:
        return opposite(truth(parts[0]));
      case Operation::equal:
        return is_equal(value(parts[0]), value(parts[1]));
      case Operation::less:
        return is_less(value(parts[0]), value(parts[1]));
      case Operation::greater:
        return is_less(value(parts[1]), value(parts[0]));
      case Operation::in:
        return is_among(value(parts[0]), parts.subspan(1));
      case Operation::between:
        return is_between(value(parts[0]), parts.subspan(1));
      case Operation::is_missing: {
        const Operand subject = value(parts[0]);
        return subject.is_open ? Truth::open : truth_if(subject.is_missing());
      }
      case Operation::like:
      case Operation::like_in_any_case:
      case Operation::contains:
      case Operation::starts_with:
      case Operation::ends_with:
        return matches(node.operation, value(parts[0]), value(parts[1]));
      default:
        return is_less(Operand::exactly(0), absolute(value(node)));
    }
  }

 private:
  [[nodiscard]] Operand value(const Node& node) const {
    const std::span<const Node> parts = node.operands;
    switch (node.operation) {
      case Operation::literal:
      case Operation::quoted:
        return {node.number, node.number, node.text, node.operation == Operation::quoted};
      case Operation::name:
        return operand_of(values_[node.name_index]);
      case Operation::negate:
        return calculate(Operation::subtract, Operand::exactly(0), value(parts[0]));
      case Operation::absolute:
        return absolute(value(parts[0]));
      case Operation::add:
      case Operation::subtract:
      case Operation::multiply:
      case Operation::divide:
      case Operation::remainder:
        return calculate(node.operation, value(parts[0]), value(parts[1]));
      default:
        return operand_of(truth(node));
    }
  }

  static Operand operand_of(const Value& given) {
    if (!given.may_grow) return {given.number, given.number, given.text};
    if (std::isnan(given.number)) return Operand::open();
    return {given.number, std::numeric_limits<double>::infinity()};
  }

  static Operand operand_of(Truth truth) {
    if (truth == Truth::yes || truth == Truth::no)
      return Operand::exactly(truth == Truth::yes ? 1 : 0);
    return {.is_open = truth == Truth::open};
  }

  [[nodiscard]] Truth is_among(const Operand& subject, std::span<const Node> members) const {
    return any_of(members, [&](const Node& member) { return is_equal(subject, value(member)); });
  }

  [[nodiscard]] Truth is_between(const Operand& subject, std::span<const Node> bounds) const {
    return opposite(any_of(bounds, [&](const Node& bound) {
      return &bound == bounds.data() ? is_less(subject, value(bound))
                                     : is_less(value(bound), subject);
    }));
  }

  std::span<const Value> values_;
};

}  // namespace
}  // namespace expression

Expression::Expression(std::string_view text)
    : tree_(std::make_shared<const expression::Tree>(expression::parse(text))) {}

const std::vector<std::string>& Expression::names() const { return tree_->names; }

std::size_t Expression::column_of(std::size_t name_index) const {
  return tree_->name_columns[name_index];
}

std::invalid_argument Expression::error_at(std::size_t column, std::string_view what) const {
  return expression::error_in(tree_->source, column, what);
}

bool Expression::holds(std::span<const Value> values_of_names) const {
  return expression::Evaluator(values_of_names).truth(tree_->root) == expression::Truth::yes;
}

}  // namespace tidemark
