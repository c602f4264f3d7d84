#pragma once

#include <cctz/time_zone.h>

#include <optional>
#include <string>
#include <vector>

#include "pipeline/bytes.hpp"
#include "pipeline/events/judge.hpp"

namespace tidemark {

// The fields that may play one role, in order of preference.
struct FieldList {
  std::vector<std::string> names;  // `a+b` joins two fields.
  // Default names match whatever their letter case, `_`, `-` or `@`. Others match exactly.
  bool is_default = true;
};

enum class TimeUnit : std::uint8_t { automatic, seconds, milliseconds, microseconds, nanoseconds };

// How uploads are read.
struct ReadOptions {
  FieldList device{{"device_id", "device"}};
  FieldList time{{"ts", "timestamp", "time", "original_timestamp"}};
  FieldList name{{"metric", "event", "event_type", "name"}};
  FieldList value{{"value"}};
  FieldList id{{"message_id", "insert_id"}};
  FieldList records{{"events", "batch", "readings", "records", "metrics", "data"}};
  std::vector<std::string> series_globs;
  std::string default_device;
  TimeUnit time_unit = TimeUnit::automatic;
  std::optional<cctz::time_zone> timezone;
  TimeLimits time_limits;
  std::uint64_t max_body_bytes = 16 * MiB;
  std::uint64_t largest_storable_bytes = 4 * GiB;

  // A few bytes of JSON can make a reading, so what they become has a limit of its own.
  [[nodiscard]] std::uint64_t max_decoded_bytes() const {
    return std::min(2 * max_body_bytes + MiB, largest_storable_bytes);
  }
};

inline constexpr int most_nesting_levels = 64;
inline constexpr std::size_t most_fields_per_record = 10'000;
inline constexpr std::size_t longest_name_bytes = 512;      // Of a device or a series.
inline constexpr std::size_t longest_raw_bytes = 16 * KiB;  // Kept of an invalid record.

}  // namespace tidemark
