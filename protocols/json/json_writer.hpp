#pragma once

#include <fmt/compile.h>

#include <cmath>
#include <concepts>
#include <cstring>
#include <string>
#include <string_view>

namespace tidemark {

// Builds JSON text in a buffer that it reuses. simdjson 3 only reads.
class JsonWriter {
 public:
  // Punctuation and keys.
  [[gnu::always_inline]] JsonWriter& raw(std::string_view json) {
    char* const begin = room(json.size());
    size_ += json.size();
    std::memcpy(begin, json.data(), json.size());
    return *this;
  }

  // Before each element of an array.
  JsonWriter& next_element() { return view().ends_with('[') ? *this : raw(","); }

  // Quotes and escapes UTF-8.
  JsonWriter& text(std::string_view utf8);

  JsonWriter& number(std::integral auto value) { return format(value); }

  // JSON has no infinity or NaN: they become null.
  JsonWriter& number(double value);

  void clear() { size_ = 0; }
  [[nodiscard]] std::string_view view() const { return {buffer_.data(), size_}; }
  [[nodiscard]] std::string str() const { return std::string(view()); }

 private:
  [[gnu::always_inline]] char* room(std::size_t bytes) {
    if (size_ + bytes > buffer_.size()) [[unlikely]]
      grow(bytes);
    return buffer_.data() + size_;
  }
  void grow(std::size_t bytes);

  JsonWriter& format(auto value) {
    constexpr std::size_t longest_number = 32;
    char* const begin = room(longest_number);
    size_ += static_cast<std::size_t>(fmt::format_to(begin, FMT_COMPILE("{}"), value) - begin);
    return *this;
  }

  std::string buffer_ = std::string(256, '\0');
  std::size_t size_ = 0;
};

}  // namespace tidemark
