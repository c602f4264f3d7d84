#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/bytes.hpp"
#include "pipeline/events/block_recycler.hpp"
#include "pipeline/events/event.hpp"
#include "pipeline/hash.hpp"

namespace tidemark {

// The 128-bit digest of an Idempotency-Key and its sender.
using RequestKey = std::array<std::uint64_t, 2>;

// With no runs, it is a delivery: a broker's message, whose front end knows its own duplicates. The
// log only keeps the last keys, to hand them back after a restart.
struct KeyedUpload {
  static constexpr std::size_t most_deliveries_kept = 8192;

  RequestKey key;
  std::uint32_t first_run;
  std::uint32_t end_run;
};

// Whole uploads in the order of their arrival, with their strings held once.
struct Batch {
  std::vector<Event, BlockRecycler<Event>> events;
  std::vector<Run> runs;
  std::vector<KeyedUpload> keyed_uploads;
  std::vector<std::uint32_t> text_ends;
  std::string characters;

  // Not stored. Hashes can be recomputed, and only a replay gives each upload its own clock.
  std::vector<std::uint64_t> text_hashes;
  std::vector<Clock> upload_clocks;

  // Only for operators, and not stored either.
  struct Culprit {
    std::size_t first_event;  // The invalid records from here on are this device's.
    std::string device;
  };
  std::vector<Culprit> culprits;
  std::uint64_t unwanted_readings = 0;  // Left out by --fields.

  [[nodiscard]] std::string_view text(TextId id) const {
    const std::uint32_t begin = id == 0 ? 0 : text_ends[id - 1];
    return {characters.data() + begin, text_ends[id] - begin};
  }
  [[nodiscard]] HashedText hashed_text(TextId id) const { return {text(id), text_hashes[id]}; }

  [[nodiscard]] std::size_t size_bytes() const {
    return events.size() * sizeof(Event) + runs.size() * sizeof(Run) +
           text_ends.size() * (sizeof(std::uint32_t) + sizeof(std::uint64_t)) + characters.size();
  }

  [[nodiscard]] std::size_t count_records() const;
  // Empty if it is not known.
  [[nodiscard]] std::string_view device_of_invalid(const Event& event) const;

  // The stored form is the size of each part, then the parts, which are written without a copy.
  using Parts = std::array<std::string_view, 5>;
  using PartSizes = std::array<std::uint32_t, 5>;
  [[nodiscard]] Parts parts() const;
  [[nodiscard]] PartSizes part_sizes() const;
  static Batch read(ByteReader& reader);
};

}  // namespace tidemark
