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
  JsonWriter& raw(std::string_view json) {
    std::memcpy(room(json.size()), json.data(), json.size());
    size_ += json.size();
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
  char* room(std::size_t bytes) {
    if (size_ + bytes > buffer_.size()) buffer_.resize(2 * (size_ + bytes));
    return buffer_.data() + size_;
  }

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
