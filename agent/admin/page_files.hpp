#pragma once

#include "protocols/http/message.hpp"

namespace tidemark {

// The page at `/` and the files that it loads, all of which are built into the binary.
std::optional<Response> find_page_file(std::string_view path);

}  // namespace tidemark
