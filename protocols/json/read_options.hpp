#pragma once

#include <cctz/time_zone.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/bytes.hpp"
#include "pipeline/events/judge.hpp"
#include "pipeline/query/rules.hpp"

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
  FieldList labels;  // They yield no readings, nor does anything inside them.
  std::vector<std::string> series_globs;
  std::string default_device;
  TimeUnit time_unit = TimeUnit::automatic;
  std::optional<cctz::time_zone> timezone;
  bool corrects_skew = false;
  TimeLimits time_limits;
  std::uint64_t max_body_bytes = 16 * MiB;
  std::uint64_t largest_storable_bytes = 4 * GiB;

  bool reads_archives = false;  // Results of an agent, such as `event` and side records.

  // What the queries need of each record.
  std::vector<Column> columns;
  bool keeps_originals = false;
  bool needs_arrival = false;

  void serve(const Rules& rules) {
    columns = rules.columns();
    keeps_originals = std::ranges::count(rules.queries, WindowKind::none, &Query::kind) > 0;
    needs_arrival = std::ranges::any_of(rules.queries, [](const Query& query) {
      return query.by_arrival && query.kind != WindowKind::none;
    });
    if (std::ranges::all_of(rules.queries, &Query::by_arrival)) time_limits = {forever, forever};
  }

  // A few bytes of JSON can make a reading, so what they become has a limit of its own.
  [[nodiscard]] std::uint64_t max_decoded_bytes() const {
    return std::min(2 * max_body_bytes + MiB, largest_storable_bytes);
  }
};

inline constexpr int most_nesting_levels = 64;
inline constexpr std::size_t most_fields_per_record = 10'000;
inline constexpr std::size_t longest_raw_bytes = 16 * KiB;  // Kept of an invalid record.

}  // namespace tidemark
