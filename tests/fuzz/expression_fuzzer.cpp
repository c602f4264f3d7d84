#include <array>
#include <cfenv>
#include <optional>

#include "pipeline/expression/expression.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace tidemark::test {

void fuzz(std::string_view input) {
  const std::size_t choice = take_byte(input);
  std::optional<Expression> expression;
  try {
    expression.emplace(input);
  } catch (const std::invalid_argument& error) {
    const std::string_view message = error.what();
    require(message.starts_with("column ") && message.find('\n') == std::string_view::npos,
            "an error is one line that gives the column");
    return;
  }

  const std::array<Value, 8> samples{{{},
                                      {.text = input},
                                      {.text = ""},
                                      {"8121069193333309404", 8121069193333309404.0},
                                      {.number = 0},
                                      {.number = -1.7e308},
                                      {.number = 3, .may_grow = true},
                                      {.may_grow = true}}};
  std::vector<Value> values(expression->names().size());
  for (std::size_t name = 0; name < values.size(); ++name) {
    values[name] = samples.at((choice + name * (choice / samples.size())) % samples.size());
  }
  if (!expression->holds(values)) return;
  for (Value& value : values) {
    if (value.may_grow) value = {.number = value.number + static_cast<double>(choice)};
  }
  std::feclearexcept(FE_OVERFLOW);
  require(expression->holds(values) || std::fetestexcept(FE_OVERFLOW) != 0,
          "what holds early holds after growth, short of an overflow");
}

}  // namespace tidemark::test
