#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "protocols/json/characters.hpp"

namespace tidemark {

// Where a bracket, comma, colon or scalar begins in the text. The next token follows it.
using Token = const std::uint32_t*;

// simdjson's first stage: it finds the tokens with vector code picked at run time, and checks UTF-8
// and quoting. Neither of its second stages fits. DOM fails a whole document on one long integer,
// and On-Demand lets broken values pass and takes twice the instructions.
class JsonIndex {
 public:
  static constexpr std::string_view cut_short =
      "broken JSON: it is cut short, or its brackets, quotes or commas do not match";

  JsonIndex();
  ~JsonIndex();

  // Indexes the padded text, less a last value whose brackets do not balance. Returns what is wrong
  // if that leaves nothing.
  [[nodiscard]] std::optional<std::string_view> build(std::string_view text);
  // Gives back what an unusually large text took.
  void shrink();

  // A few tokens from `end` on can be read. They are empty, and their first character is arbitrary.
  [[nodiscard]] Token begin() const { return begin_; }
  [[nodiscard]] Token end() const { return end_; }
  [[nodiscard]] const char* text() const { return text_; }
  [[nodiscard]] bool has_escapes() const { return has_escapes_; }

  // From the first token up to the other.
  [[nodiscard]] std::string_view between(Token first, Token after) const {
    return trim_end({text_ + *first, *after - *first});
  }

  // For the contents of a string in the text. The result is followed by a quote and padding, and
  // lasts until `forget_unescaped`. Nothing if an escape is bad or stands for no character.
  std::optional<std::string_view> unescape(std::string_view escaped);
  void forget_unescaped() {
    unescaped_bytes_ = 0;
    overflow_.clear();
  }

 private:
  struct Library;

  std::unique_ptr<Library> library_;  // Keeps simdjson's header out of this one.
  const char* text_ = nullptr;
  Token begin_ = nullptr;
  Token end_ = nullptr;
  bool has_escapes_ = false;
  std::size_t unescaped_bytes_ = 0;
  std::vector<std::vector<std::uint8_t>> overflow_;
};

}  // namespace tidemark
