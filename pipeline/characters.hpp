#pragma once

#include <string_view>

// Text is UTF-8, and only ASCII letters have a case, whatever the locale.
namespace tidemark {

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

constexpr bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

constexpr char lower_case(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

constexpr std::string_view without_characters(std::string_view text, std::size_t count) {
  for (; count > 0 && !text.empty(); --count) {
    text.remove_prefix(1);
    while (!text.empty() && !starts_character(text.front())) text.remove_prefix(1);
  }
  return text;
}

}  // namespace tidemark
