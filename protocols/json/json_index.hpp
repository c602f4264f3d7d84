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

  // Indexes the padded text. Unless it seems whole, a last value whose brackets do not balance is
  // left out, which takes a walk over that value. Returns what is wrong if there is nothing.
  [[nodiscard]] std::optional<std::string_view> build(std::string_view text, bool is_whole);
  // Gives back what an unusually large text took.
  void shrink();

  // A few tokens from `end` on can be read. They are empty, and their first character is arbitrary.
  [[nodiscard]] Token begin() const { return begin_; }
  [[nodiscard]] Token end() const { return end_; }
  [[nodiscard]] const char* text() const { return text_; }

  // For a string in the text. The first is quick, and only says that the second need not be asked.
  [[nodiscard]] bool is_plain(std::string_view string) const {
    return string.end() <= plain_.end() && string.begin() >= plain_.begin();
  }
  [[nodiscard]] bool has_escape(std::string_view string);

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
  const char* text_end_ = nullptr;
  std::string_view plain_;  // A stretch of the text that has no backslash.
  std::size_t unescaped_bytes_ = 0;
  std::vector<std::vector<std::uint8_t>> overflow_;
};

}  // namespace tidemark
