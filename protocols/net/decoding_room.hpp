#pragma once

#include "pipeline/bytes.hpp"
#include "pipeline/runtime/allocator.hpp"
#include "pipeline/runtime/credits.hpp"

namespace tidemark {

// Reading a large text takes several times its size, so few threads may do that at once.
[[nodiscard]] inline Credits::Held reserve_to_decode(Credits& decoding, std::size_t text_bytes) {
  constexpr std::size_t large_bytes = 256 * KiB;
  constexpr std::size_t growth = 8;
  if (text_bytes <= large_bytes) return {};
  release_freed_memory_at_once();
  return decoding.wait_and_take(text_bytes * growth);
}

}  // namespace tidemark
