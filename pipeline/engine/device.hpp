#pragma once

#include <boost/container/map.hpp>
#include <boost/intrusive/list_hook.hpp>
#include <string>

#include "pipeline/engine/interval.hpp"
#include "pipeline/engine/watermark.hpp"

namespace tidemark {

using RecencyHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

// All that a shard knows of one device.
struct Device : RecencyHook {
  using Intervals = boost::container::map<Time, Interval>;  // By end.
  static constexpr std::uint32_t not_in_upload = std::numeric_limits<std::uint32_t>::max();

  std::string id;
  Intervals intervals;
  Watermark watermark;
  Time latest_end = long_ago;  // Of any window that it ever had.
  Time floor = long_ago;       // Windows that end by then were released and may not start again.
  Duration forget_at{};        // Elapsed time, as the wall clock stood when it was last heard.
  std::uint32_t generation = 0;
  std::uint32_t name_bytes = 0;  // Roughly, of the series names that it brought and still uses.
  std::uint8_t uploads = 0;      // Stops at 2: all that matters is whether it came back.

  // Derived, so not stored.
  std::uint32_t windows = 0;
  std::uint32_t upload_slot = not_in_upload;
  std::uint32_t accounted_bytes = 0;
  std::uint64_t hash = 0;
  Duration timer = forever;
  Time next_end = never;         // The first interval that the watermark has not passed.
  Time unreported_from = never;  // No earlier interval has unreported changes.

  [[nodiscard]] bool heard_once() const { return uploads < 2; }

  static void stored_fields(auto& device, auto& archive) {
    archive(device.watermark, device.latest_end, device.floor, device.forget_at, device.generation,
            device.name_bytes, device.uploads);
  }
};

}  // namespace tidemark
