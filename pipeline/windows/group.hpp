#pragma once

#include <boost/intrusive/list_hook.hpp>
#include <string>

#include "pipeline/windows/series_table.hpp"
#include "pipeline/windows/watermark.hpp"

namespace tidemark {

using RecencyHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

inline constexpr std::size_t longest_key_bytes = 4 * KiB;  // A name with its group fields.

// Readings that wait, one total for each slice of time, for sliding windows that are not yet built.
struct Slices {
  SeriesTable series;
  Time built_through = long_ago;
};

// The series that are kept and given up together: those of one device, or one key of a fleet query.
struct Group : RecencyHook {
  static constexpr std::uint32_t not_in_upload = std::numeric_limits<std::uint32_t>::max();

  std::string id;
  SeriesTable series;
  std::unique_ptr<Slices> slices;
  Watermark watermark;
  Time latest_end = long_ago;  // Of any window that it ever had.
  Time floor = long_ago;       // Windows that end by then were released and may not start again.
  Duration forget_at{};        // Elapsed time, as the wall clock stood when it was last heard.
  std::uint32_t generation = 0;
  std::uint8_t uploads = 0;  // Stops at 2: all that matters is whether it came back.
  bool dormant = false;      // It would be forgotten, but for the indexes of its count windows.

  // Only for operators, and not stored.
  Time heard_at = long_ago;
  Time newest = long_ago;

  // Derived, so not stored.
  bool has_empty_series = false;
  std::uint32_t windows = 0;
  std::uint32_t upload_slot = not_in_upload;
  std::uint64_t accounted_bytes = 0;
  std::uint64_t hash = 0;
  // These may be too early, never too late.
  Time first_end = never;
  Time next_end = never;         // The first that the watermark has not passed.
  Time unreported_from = never;  // No earlier window waits for a timer.
  // Its places in timer queues.
  Duration timer = forever;
  Duration passing = forever;
  Duration expiring = forever;

  [[nodiscard]] bool heard_once() const { return uploads < 2; }
  [[nodiscard]] bool in_upload() const { return upload_slot != not_in_upload; }
  [[nodiscard]] bool has_window_passed_by(const Watermark& next) const {
    return next.has_passed(next_end);
  }
  [[nodiscard]] bool has_window_expired_by(const Watermark& next) const {
    return next.has_expired(first_end);
  }

  // Windows that end later are still in slices.
  [[nodiscard]] Time built_through() const {
    return slices ? std::max(slices->built_through, watermark.time) : never;
  }

  static void stored_fields(auto& group, auto& archive) {
    archive(group.watermark, group.latest_end, group.floor, group.forget_at, group.generation,
            group.uploads, group.dormant);
  }
};

}  // namespace tidemark
