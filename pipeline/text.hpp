#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "pipeline/time.hpp"

namespace tidemark {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// As messages show them.
std::string describe(Time time);
std::string describe(Duration duration);
std::string describe_bytes(std::uint64_t bytes);

// With spaces for control characters, so that others' text stays one line of a log or terminal.
std::string printable(std::string text);
// At most `most_bytes` of the text, less any bytes that are not UTF-8.
std::string valid_prefix(std::string_view text, std::size_t most_bytes);

// Takes what precedes the first `separator` off `rest`, with that separator; or all, if it has
// none.
inline std::string_view take_until(char separator, std::string_view& rest) {
  const std::string_view piece = rest.substr(0, rest.find(separator));
  rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
  return piece;
}

}  // namespace tidemark
