#pragma once

#include <optional>
#include <span>
#include <string>

#include "pipeline/events/packed_fields.hpp"
#include "pipeline/time.hpp"

namespace tidemark {

// The times in [start, end).
struct Bounds {
  Time start;
  Time end;

  bool operator==(const Bounds&) const = default;
};

// Count windows are given ends beyond all time, where no watermark or idle timer reaches them.
inline constexpr Time first_count_window = never + forever;

// Which window a result is about.
struct WindowId {
  std::uint32_t query = 0;  // Its place among the queries.
  std::uint32_t generation = 0;
  FieldText device;  // Nothing for a fleet query.
  std::string_view name;
  std::string_view tags;  // Packed, in the order of the plan's.
  Bounds bounds;

  // For a count window, in place of the bounds.
  [[nodiscard]] std::optional<std::int64_t> index() const {
    if (bounds.end < first_count_window) return std::nullopt;
    return (bounds.end - first_count_window).count();
  }
};

// Such as `fw=1.2,site=north`. An absent field has no `=`, and a backslash escapes `,`, `=` and
// itself.
std::string canonical_key(std::span<const std::string> names, std::string_view tags);

}  // namespace tidemark
