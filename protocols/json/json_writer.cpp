#include "protocols/json/json_writer.hpp"

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

constexpr auto needs_escape = [] {
  std::array<bool, 256> table{};
  std::fill_n(table.begin(), ' ', true);
  table['"'] = table['\\'] = true;
  return table;
}();

[[gnu::noinline]] char* escape(char character, char* out) {
  return character < ' ' ? fmt::format_to(out, "\\u{:04x}", static_cast<int>(character))
                         : fmt::format_to(out, "\\{}", character);
}

}  // namespace

void JsonWriter::grow(std::size_t bytes) { buffer_.resize(2 * (size_ + bytes)); }

JsonWriter& JsonWriter::text(std::string_view utf8) {
  constexpr std::size_t longest_escape = 6;
  char* const begin = room(utf8.size() * longest_escape + 2);
  char* out = begin;
  *out++ = '"';
  for (const char character : utf8) {
    if (needs_escape[static_cast<unsigned char>(character)]) [[unlikely]] {
      out = escape(character, out);
    } else {
      *out++ = character;
    }
  }
  *out++ = '"';
  size_ += static_cast<std::size_t>(out - begin);
  return *this;
}

JsonWriter& JsonWriter::number(double value) {
  // Most readings have a few decimals at most. Those are written without a search for the shortest
  // digits, which takes several times as long.
  constexpr std::int64_t scale = 1000;
  if (std::abs(value) < 1e12) {
    const auto scaled = static_cast<std::int64_t>(std::abs(value) * scale + 0.25);
    if (static_cast<double>(scaled) / scale == std::abs(value)) {
      if (value < 0) raw("-");
      format(scaled / scale);
      const auto fraction = static_cast<int>(scaled % scale);
      const std::array<char, 4> decimals{'.', static_cast<char>('0' + fraction / 100),
                                         static_cast<char>('0' + fraction / 10 % 10),
                                         static_cast<char>('0' + fraction % 10)};
      raw({decimals.data(), decimals.size()});
      size_ -=
          (fraction % 10 == 0 ? 1 : 0) + (fraction % 100 == 0 ? 1 : 0) + (fraction == 0 ? 2 : 0);
      return *this;
    }
  }
  return std::isfinite(value) ? format(value) : raw("null");
}

}  // namespace tidemark
