#pragma once

#include <string>
#include <string_view>

namespace tidemark::load {

std::string gzip(std::string_view text);

}  // namespace tidemark::load
