#include "protocols/json/json_writer.hpp"

namespace tidemark {

JsonWriter& JsonWriter::text(std::string_view utf8) {
  constexpr std::size_t longest_escape = 6;
  char* const begin = room(utf8.size() * longest_escape + 2);
  char* out = begin;
  *out++ = '"';
  for (const char character : utf8) {
    if (static_cast<unsigned char>(character) < ' ') {
      out = fmt::format_to(out, FMT_COMPILE("\\u{:04x}"), static_cast<int>(character));
      continue;
    }
    if (character == '"' || character == '\\') *out++ = '\\';
    *out++ = character;
  }
  *out++ = '"';
  size_ += static_cast<std::size_t>(out - begin);
  return *this;
}

}  // namespace tidemark
