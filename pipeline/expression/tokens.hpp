#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tidemark::expression {

struct Token {
  enum class Kind : std::uint8_t { word, quoted_name, text, number, symbol, end };

  Kind kind = Kind::end;
  std::string text;  // Without its quotes.
  std::size_t column = 0;

  // Whether it is this symbol, or this keyword in any letter case.
  [[nodiscard]] bool is(std::string_view spelling) const;
};

// The last token is the end. Throws std::invalid_argument.
std::vector<Token> tokenize(std::string_view source);

// One line, which quotes the source from that column on.
std::invalid_argument error_in(std::string_view source, std::size_t column, std::string_view what);

}  // namespace tidemark::expression
