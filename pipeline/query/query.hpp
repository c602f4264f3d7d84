#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/time.hpp"

namespace tidemark {

enum class WindowKind : std::uint8_t {
  grid,  // Tumbling or sliding.
  session,
  count,
  none,  // Each matching record is forwarded at once.
};

enum class PaneMode : std::uint8_t { accumulating, discarding, retracting };

// What to compute. A duration of `forever` is the flag's `off`.
struct Query {
  static constexpr std::int64_t most_slides_per_window = 10'000;

  std::string name = "default";

  WindowKind kind = WindowKind::grid;
  Duration window = 1min;  // For sessions, the gap.
  Duration slide{};        // Zero for tumbling windows.
  Duration offset{};
  std::string timezone;     // Set only when size and slide are whole days.
  std::uint32_t count = 0;  // The readings in a count window.
  bool by_arrival = false;

  bool by_device = true;
  std::vector<std::string> tags;  // The other group fields.
  bool per_record = false;
  std::vector<std::string> series_globs;
  std::string where;

  std::vector<std::string> aggregates{"count", "sum", "min", "max", "mean"};
  bool sends_sketches = false;
  std::string alert;

  Duration max_delay = 5s;
  Duration max_lateness = 5min;
  bool pauses_to_catch_up = true;  // --max-lateness auto, except for a fleet query.
  Duration idle = 1min;
  Duration early = forever;
  std::uint32_t early_count = 0;  // Zero is off.
  Duration late_delay{};
  PaneMode panes = PaneMode::accumulating;

  double completeness = 0.99;
  Duration max_lag = 10min;

  [[nodiscard]] bool is_fleet() const { return !by_device && kind != WindowKind::none; }

  bool operator==(const Query&) const = default;

  static void stored_fields(auto& query, auto& archive) {
    archive(query.name, query.kind, query.window, query.slide, query.offset, query.timezone,
            query.count, query.by_arrival);
    archive(query.by_device, query.tags, query.per_record, query.series_globs, query.where,
            query.aggregates, query.sends_sketches, query.alert);
    archive(query.max_delay, query.max_lateness, query.pauses_to_catch_up, query.idle, query.early,
            query.early_count, query.late_delay, query.panes, query.completeness, query.max_lag);
  }
};

}  // namespace tidemark
