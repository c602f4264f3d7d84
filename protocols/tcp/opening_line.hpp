#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pipeline/events/batch.hpp"

namespace tidemark {

// `{"token":"..."}`.
struct OpeningLine {
  std::size_t size = 0;  // Zero if the stream opens with anything else.
  std::string token;
};

// Nothing while the first line is unfinished and more may come.
std::optional<OpeningLine> read_opening_line(std::string_view text, bool is_all);

// An opening line that comes again is an invalid record, whose text would go to the side output.
void hide_tokens(Batch& batch, std::span<const Event> events);

bool opens_http_request(std::string_view text);

}  // namespace tidemark
