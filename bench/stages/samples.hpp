#pragma once

#include <string>
#include <vector>

#include "pipeline/events/batch.hpp"
#include "pipeline/log/messages.hpp"

namespace tidemark::bench {

inline constexpr Time start{Duration{1'798'848'000'000}};
inline constexpr int records_per_upload = 100;

enum class Layout : std::uint8_t {
  lines,
  array,
  envelope,
  shuffled,      // Half the records have another key order, spaces and an escape.
  text,          // RFC 3339 times, and numbers as text.
  broken_lines,  // One line in a hundred.
  gateway,       // Each record from another device.
};

// Uploads whose values differ, as a branch predictor would learn a single one by heart.
// Each has padding beyond its size.
std::vector<std::string> make_uploads(Layout layout, int count);

// Batches of 32 uploads each.
std::vector<Batch> make_batches(Layout layout, int uploads);

}  // namespace tidemark::bench
