#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark::expression {

enum class Operation : std::uint8_t {
  literal,
  quoted,
  name,

  negate,
  absolute,
  add,
  subtract,
  multiply,
  divide,
  remainder,

  equal,
  less,
  greater,
  in,
  between,
  is_missing,

  like,
  like_in_any_case,
  contains,
  starts_with,
  ends_with,

  opposite,
  all,
  any,
};

struct Node {
  Operation operation = Operation::literal;
  std::vector<Node> operands;
  std::size_t height = 1;

  std::size_t name_index = 0;
  std::optional<std::string> text;
  double number = std::numeric_limits<double>::quiet_NaN();
};

struct Tree {
  std::string source;
  Node root;
  std::vector<std::string> names;
  std::vector<std::size_t> name_columns;
};

// Throws std::invalid_argument.
Tree parse(std::string_view source);

}  // namespace tidemark::expression
