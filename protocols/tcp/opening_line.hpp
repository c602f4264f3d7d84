#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

// `{"token":"..."}`.
struct OpeningLine {
  std::size_t size = 0;  // Zero if the stream opens with anything else.
  std::string token;
};

// Nothing while the first line is unfinished and more may come.
std::optional<OpeningLine> read_opening_line(std::string_view text, bool is_all);

bool opens_http_request(std::string_view text);

}  // namespace tidemark
