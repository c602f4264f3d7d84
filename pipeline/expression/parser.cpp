#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "pipeline/bytes.hpp"
#include "pipeline/expression/tokens.hpp"
#include "pipeline/expression/tree.hpp"
#include "pipeline/number_in.hpp"

namespace tidemark::expression {
namespace {

using enum Operation;

constexpr std::size_t longest_source = 64 * KiB;
// These two bound the stack that parsing and evaluating need.
constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t tallest_tree = 256;

struct Operator {
  std::string_view spelling;
  Operation operation;
  bool is_negated = false;
};

constexpr Operator sums[]{{"+", add}, {"-", subtract}};
constexpr Operator products[]{{"*", multiply}, {"/", divide}, {"%", remainder}};
constexpr Operator comparisons[]{{"=", equal},        {"==", equal},        {"!=", equal, true},
                                 {"<>", equal, true}, {"<", less},          {">=", less, true},
                                 {">", greater},      {"<=", greater, true}};
constexpr Operator matches[]{{"like", like},
                             {"ilike", like_in_any_case},
                             {"contains", contains},
                             {"startswith", starts_with},
                             {"starts_with", starts_with},
                             {"endswith", ends_with},
                             {"ends_with", ends_with}};

// Recursive descent, with a function for each level of precedence from the loosest.
class Parser {
 public:
  explicit Parser(std::string_view source)
      : tree_{.source = std::string(source)}, tokens_(tokenize(source)) {}

  Tree run() && {
    tree_.root = disjunction();
    if (next().kind != Token::Kind::end) fail("expected an operator, 'and', 'or' or the end");
    return std::move(tree_);
  }

 private:
  using Level = Node (Parser::*)();

  Node disjunction() { return joined(any, "or", "||", &Parser::conjunction); }
  Node conjunction() { return joined(all, "and", "&&", &Parser::negation); }

  Node negation() {
    return accept("not") || accept("!") ? node(opposite, nested(&Parser::negation)) : condition();
  }

  Node condition() {
    Node subject = sum();
    if (const Operator* sign = accept_one_of(comparisons)) {
      const bool with_null = sign->operation == equal && accept("null");
      return negated_if(sign->is_negated, with_null
                                              ? node(is_missing, std::move(subject))
                                              : node(sign->operation, std::move(subject), sum()));
    }
    if (accept("is")) {
      const bool is_negated = accept("not");
      if (!accept("missing") && !accept("null")) fail("expected 'missing'; compare values with =");
      return negated_if(is_negated, node(is_missing, std::move(subject)));
    }
    const bool is_negated = accept("not");
    if (accept("in")) return negated_if(is_negated, list(std::move(subject)));
    if (accept("between")) return negated_if(is_negated, range(std::move(subject)));
    if (const Operator* match = accept_one_of(matches)) {
      return negated_if(is_negated, text_match(match->operation, std::move(subject)));
    }
    if (is_negated) fail("expected 'in', 'between', 'like' or another text match");
    return subject;
  }

  Node list(Node subject) {
    const bool is_square = accept("[");
    if (!is_square) expect("(");
    Node members = node(in, std::move(subject), sum());
    while (accept(",")) append(members, sum());
    expect(is_square ? "]" : ")");
    return members;
  }

  Node range(Node subject) {
    Node least = sum();
    expect("and");
    return node(between, std::move(subject), std::move(least), sum());
  }

  Node text_match(Operation operation, Node subject) {
    // A pattern from a record would let its sender choose how long matching takes.
    const bool is_glob = operation == like || operation == like_in_any_case;
    if (is_glob && next().kind != Token::Kind::text) fail("expected a pattern in quotes");
    return node(operation, std::move(subject), primary());
  }

  Node sum() { return chained(sums, &Parser::product); }
  Node product() { return chained(products, &Parser::signed_value); }

  Node signed_value() {
    if (accept("+")) return nested(&Parser::signed_value);
    if (!accept("-")) return primary();
    // As one literal, a long negative id keeps its digits.
    if (next().kind == Token::Kind::number) return constant(literal, "-" + take().text);
    return node(negate, nested(&Parser::signed_value));
  }

  Node primary() {
    if (accept("(")) return parenthesized();
    if (accept("true")) return {.text = "true", .number = 1};
    if (accept("false")) return {.text = "false", .number = 0};
    if (next().kind == Token::Kind::number) return constant(literal, take().text);
    if (next().kind == Token::Kind::text) return constant(quoted, take().text);
    if (next().is("null")) fail("expected a value; test for none with 'is missing'");
    const Token& word = take_name("expected a name, a number, quoted text or '('");
    if (!next().is("(")) return reference(word.text, word.column);
    if (word.is("abs")) {
      expect("(");
      return node(absolute, parenthesized());
    }
    if (!word.is("distinct") && !word.is("previous.distinct")) {
      throw error_in(tree_.source, word.column, "expected a name, or the function abs()");
    }
    // The aggregate as --aggregate spells it.
    expect("(");
    const std::string column = word.text + "_" + take_name("expected a field").text;
    expect(")");
    return reference(column, word.column);
  }

  Node parenthesized() {
    Node inner = nested(&Parser::disjunction);
    expect(")");
    return inner;
  }

  static Node constant(Operation operation, const std::string& text) {
    Node made{.operation = operation, .text = text};
    made.number = number_in(text).value_or(made.number);
    return made;
  }

  Node reference(const std::string& text, std::size_t column) {
    auto& names = tree_.names;
    const auto index = static_cast<std::size_t>(std::ranges::find(names, text) - names.begin());
    if (index == names.size()) {
      names.push_back(text);
      tree_.name_columns.push_back(column);
    }
    return {.operation = name, .name_index = index};
  }

  Node joined(Operation operation, std::string_view word, std::string_view symbol, Level part) {
    Node first = (this->*part)();
    if (!next().is(word) && !next().is(symbol)) return first;
    Node parts = node(operation, std::move(first));
    while (accept(word) || accept(symbol)) append(parts, (this->*part)());
    return parts;
  }

  Node chained(std::span<const Operator> signs, Level part) {
    Node left = (this->*part)();
    while (const Operator* sign = accept_one_of(signs)) {
      left = node(sign->operation, std::move(left), (this->*part)());
    }
    return left;
  }

  Node nested(Level level) {
    if (++nesting_ > deepest_nesting) {
      fail(fmt::format("expected at most {} levels of nesting", deepest_nesting));
    }
    Node inner = (this->*level)();
    --nesting_;
    return inner;
  }

  Node negated_if(bool is_negated, Node test) {
    return is_negated ? node(opposite, std::move(test)) : std::move(test);
  }

  Node node(Operation operation, std::same_as<Node> auto... operands) {
    Node made{.operation = operation};
    (append(made, std::move(operands)), ...);
    return made;
  }

  void append(Node& parent, Node operand) {
    parent.height = std::max(parent.height, operand.height + 1);
    if (parent.height > tallest_tree) {
      fail(fmt::format("expected at most {} terms in one calculation", tallest_tree));
    }
    parent.operands.push_back(std::move(operand));
  }

  [[nodiscard]] const Token& next() const { return tokens_[position_]; }
  const Token& take() { return tokens_[position_++]; }

  const Token& take_name(std::string_view otherwise) {
    const bool is_keyword = next().is("and") || next().is("or") || next().is("not");
    const bool is_name =
        next().kind == Token::Kind::word || next().kind == Token::Kind::quoted_name;
    if (!is_name || is_keyword || next().text.empty()) fail(otherwise);
    return take();
  }

  bool accept(std::string_view spelling) {
    if (!next().is(spelling)) return false;
    take();
    return true;
  }

  const Operator* accept_one_of(std::span<const Operator> operators) {
    for (const Operator& candidate : operators) {
      if (accept(candidate.spelling)) return &candidate;
    }
    return nullptr;
  }

  void expect(std::string_view spelling) {
    if (!accept(spelling)) fail(fmt::format("expected '{}'", spelling));
  }

  [[noreturn]] void fail(std::string_view what) const {
    throw error_in(tree_.source, next().column, what);
  }

  Tree tree_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  std::size_t nesting_ = 0;
};

}  // namespace

Tree parse(std::string_view source) {
  if (source.size() > longest_source) {
    throw error_in(source, 1, fmt::format("expected at most {} bytes", longest_source));
  }
  return Parser(source).run();
}

}  // namespace tidemark::expression
