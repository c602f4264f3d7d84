#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

// Several fields as one text, marked with bytes that UTF-8 never uses. Equal fields give equal
// text, so it also serves as a key.
namespace tidemark {

using FieldText = std::optional<std::string_view>;  // Nothing if the field is absent.

inline constexpr char field_mark = '\xFF';
inline constexpr std::string_view absent_field = "\xFE";

inline void pack_field(std::string& packed, const FieldText& field) {
  packed += field_mark;
  packed += field.value_or(absent_field);
}

// For a text that has packed fields after it: takes that text off `packed`.
inline std::string_view unpack_head(std::string_view& packed) {
  const std::string_view head = packed.substr(0, packed.find(field_mark));
  packed.remove_prefix(head.size());
  return head;
}

// Takes the first field off `packed`. Past the last, all are absent.
inline FieldText unpack_field(std::string_view& packed) {
  if (packed.empty()) return std::nullopt;
  const std::size_t end = std::min(packed.find(field_mark, 1), packed.size());
  const std::string_view field = packed.substr(1, end - 1);
  packed.remove_prefix(end);
  return field == absent_field ? FieldText{} : field;
}

}  // namespace tidemark
