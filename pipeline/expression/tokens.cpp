#include "pipeline/expression/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pipeline/characters.hpp"
#include "pipeline/number_in.hpp"
#include "pipeline/text.hpp"

namespace tidemark::expression {
namespace {

// Longer ones first.
constexpr std::array<std::string_view, 21> symbols{"==", "!=", "<>", "<=", ">=", "&&", "||",
                                                   "=",  "<",  ">",  "!",  "+",  "-",  "*",
                                                   "/",  "%",  "(",  ")",  "[",  "]",  ","};

// What word processors make of quotes, dashes, spaces and signs. As parts of a name they would
// quietly stand for a missing field.
bool is_typographic(std::string_view rest) {
  return rest.starts_with("\xC2") || rest.starts_with("\xE2");
}

bool continues_word(std::string_view rest) {
  if (rest.empty() || is_typographic(rest)) return false;
  const char byte = lower_case(rest.front());
  return (byte >= 'a' && byte <= 'z') || is_digit(byte) || (byte & 0x80) != 0 || byte == '_' ||
         byte == '.' || byte == '@' || byte == '$';
}

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view source) : source_(source), rest_(source) {}

  Token next() {
    take(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    start_ = column_;
    if (rest_.empty()) return {Token::Kind::end, "", start_};
    const char first = rest_.front();
    if (first == '\'' || first == '"') return {Token::Kind::text, take_quoted(), start_};
    if (first == '`') return {Token::Kind::quoted_name, take_quoted(), start_};
    if (is_digit(first) || first == '.') return {Token::Kind::number, take_number(), start_};
    if (continues_word(rest_)) return {Token::Kind::word, take(end_of_word(0)), start_};
    for (const std::string_view symbol : symbols) {
      if (rest_.starts_with(symbol)) return {Token::Kind::symbol, take(symbol.size()), start_};
    }
    fail(is_typographic(rest_) ? "expected a plain ASCII quote, space or operator"
                               : "expected a name, a number, quoted text or an operator");
  }

 private:
  [[noreturn]] void fail(std::string_view what) const { throw error_in(source_, start_, what); }

  std::string take(std::size_t size) {
    std::string taken(rest_.substr(0, size));
    rest_.remove_prefix(size);
    column_ += static_cast<std::size_t>(std::ranges::count_if(taken, starts_character));
    return taken;
  }

  [[nodiscard]] std::size_t end_of_word(std::size_t from) const {
    while (continues_word(rest_.substr(from))) ++from;
    return from;
  }

  std::string take_number() {
    std::size_t size = end_of_word(0);
    const bool exponent_has_sign = lower_case(rest_[size - 1]) == 'e' && size < rest_.size() &&
                                   (rest_[size] == '-' || rest_[size] == '+');
    if (exponent_has_sign) size = end_of_word(size + 1);
    std::string digits = take(size);
    if (!number_in(digits)) fail("expected a number; put text in 'quotes' and a name in `these`");
    return digits;
  }

  // A doubled quote stands for itself.
  std::string take_quoted() {
    const char quote = rest_.front();
    std::string text;
    while (true) {
      const std::size_t closing = rest_.find(quote, 1);
      if (closing == std::string_view::npos) fail(fmt::format("expected a closing {}", quote));
      text += take(closing + 1).substr(1, closing - 1);
      if (!rest_.starts_with(quote)) return text;
      text += quote;
    }
  }

  std::string_view source_;
  std::string_view rest_;
  std::size_t column_ = 1;
  std::size_t start_ = 1;
};

}  // namespace

bool Token::is(std::string_view spelling) const {
  return (kind == Kind::word || kind == Kind::symbol) &&
         std::ranges::equal(text, spelling, {}, lower_case);
}

std::vector<Token> tokenize(std::string_view source) {
  Tokenizer tokenizer(source);
  std::vector<Token> tokens{tokenizer.next()};
  while (tokens.back().kind != Token::Kind::end) tokens.push_back(tokenizer.next());
  return tokens;
}

std::invalid_argument error_in(std::string_view source, std::size_t column, std::string_view what) {
  constexpr std::size_t most_quoted = 24;
  const std::string_view rest = without_characters(source, column - 1);
  const std::size_t cut = without_characters(rest, most_quoted).size();
  const std::string place =
      rest.empty()
          ? "the end"
          : fmt::format("\"{}{}\"", rest.substr(0, rest.size() - cut), cut > 0 ? "..." : "");
  return std::invalid_argument(printable(fmt::format("column {}, at {}: {}", column, place, what)));
}

}  // namespace tidemark::expression
