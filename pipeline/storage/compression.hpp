#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Zstandard at a fast level, for what is stored. Each thread has its own context.
namespace tidemark {

// The least effort takes half the time, and leaves results three times as large.
enum class Effort : std::int8_t { least = -30, usual = 1 };

// The result lasts until the thread's next call.
std::string_view compress(std::string_view bytes, Effort effort = Effort::usual);
std::string decompress(std::string_view compressed);

}  // namespace tidemark
