#include "protocols/upstream/point_writer.hpp"

#include <fmt/format.h>

#include <cctype>
#include <utility>

namespace tidemark {
namespace {

constexpr std::string_view empty_name = R"("")";

constexpr bool is_delimiter(char character) {
  return character == ',' || character == '=' || character == ' ';
}

bool is_hex_digit(char character) {
  return std::isxdigit(static_cast<unsigned char>(character)) != 0;
}

// Line protocol has no way to write a control character, or a backslash that could be taken for an
// escape. What looks like our encoding of those is encoded too, so that two names never become one.
bool needs_percent_encoding(std::string_view rest) {
  if (rest[0] == '\\') return rest.size() == 1 || rest[1] == '\\' || is_delimiter(rest[1]);
  if (rest[0] == '%') return rest.size() > 2 && is_hex_digit(rest[1]) && is_hex_digit(rest[2]);
  return static_cast<unsigned char>(rest[0]) < ' ' || rest == empty_name;
}

}  // namespace

void PointWriter::begin(std::string_view measurement) {
  text_ += measurement;
  has_fields_ = false;
}

void PointWriter::tag(std::string_view name, std::string_view value, std::string_view prefix) {
  text_.append(1, ',').append(prefix);
  append_name(name);
  text_ += '=';
  append_name(value);
}

void PointWriter::field(std::string_view name, std::string_view literal) {
  text_ += std::exchange(has_fields_, true) ? ',' : ' ';
  append_name(name);
  text_.append(1, '=').append(literal);
}

void PointWriter::integer_field(std::string_view name, std::string_view digits) {
  field(name, digits);
  text_ += 'i';
}

void PointWriter::text_field(std::string_view name, std::string_view text) {
  field(name, "\"");
  for (const char character : text) {
    if (character == '"' || character == '\\') text_ += '\\';
    text_ += character == '\n' ? ' ' : character;
  }
  text_ += '"';
}

void PointWriter::end(std::string_view epoch_ms, std::uint32_t nanoseconds) {
  if (!epoch_ms.empty())
    fmt::format_to(std::back_inserter(text_), " {}{:06}", epoch_ms, nanoseconds);
  text_ += '\n';
}

void PointWriter::append_name(std::string_view name) {
  if (name.empty()) text_ += empty_name;
  for (; !name.empty(); name.remove_prefix(1)) {
    if (needs_percent_encoding(name)) {
      fmt::format_to(std::back_inserter(text_), "%{:02X}", static_cast<int>(name[0]));
    } else {
      if (is_delimiter(name[0])) text_ += '\\';
      text_ += name[0];
    }
  }
}

}  // namespace tidemark
