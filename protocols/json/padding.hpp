#pragma once

#include <cstddef>

namespace tidemark {

// Readers may look this far past the end of their text.
inline constexpr std::size_t padding_bytes = 64;

}  // namespace tidemark
