#pragma once

#include <string>
#include <string_view>

// Zstandard at a fast level, for what is stored. Each thread has its own context.
namespace tidemark {

std::string compress(std::string_view bytes);
std::string decompress(std::string_view compressed);

}  // namespace tidemark
