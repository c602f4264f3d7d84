#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark {

namespace expression {
struct Tree;
}

// What a name stands for. It is missing if it has neither text nor number; 42 and "21.5" have both.
struct Value {
  std::optional<std::string_view> text;
  double number = std::numeric_limits<double>::quiet_NaN();
  // The number is only a lower bound. With NaN, nothing at all is known of the value yet.
  bool may_grow = false;
};

// A condition of --where or --alert, in the language of docs/expressions.md. It never changes, so
// threads may share it.
class Expression {
 public:
  // Throws std::invalid_argument, naming the column.
  explicit Expression(std::string_view text);

  [[nodiscard]] const std::vector<std::string>& names() const;
  // Where the name first appears, in characters from 1.
  [[nodiscard]] std::size_t column_of(std::size_t name_index) const;
  [[nodiscard]] std::invalid_argument error_at(std::size_t column, std::string_view what) const;

  // Whether it is true, and would stay so however the values that may grow do. Allocates nothing.
  [[nodiscard]] bool holds(std::span<const Value> values_of_names) const;

 private:
  std::shared_ptr<const expression::Tree> tree_;
};

}  // namespace tidemark
