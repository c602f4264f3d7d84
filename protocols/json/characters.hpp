#pragma once

#include <string_view>

#include "pipeline/text.hpp"

namespace tidemark {

constexpr bool is_json_space(char character) {
  return character <= ' ' &&
         (character == ' ' || character == '\n' || character == '\r' || character == '\t');
}
constexpr bool is_opener(char character) { return character == '{' || character == '['; }
constexpr bool is_closer(char character) { return character == '}' || character == ']'; }

// A byte-order mark counts as white space: files that are joined each bring their own.
constexpr std::size_t skip_space(std::string_view text, std::size_t at) {
  while (at < text.size()) {
    if (is_json_space(text[at])) {
      ++at;
    } else if (text.substr(at).starts_with(byte_order_mark)) {
      at += byte_order_mark.size();
    } else {
      break;
    }
  }
  return at;
}

constexpr std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_json_space(text.back())) text.remove_suffix(1);
  return text;
}

// A top-level value ends its line, or another follows it. Anything else after it suggests that it
// closed too early, so that only a part of the record has been seen.
constexpr bool may_follow_value(std::string_view rest) {
  for (const char character : rest) {
    if (character == '\n' || !is_json_space(character))
      return character == '\n' || is_opener(character);
  }
  return true;
}

}  // namespace tidemark
