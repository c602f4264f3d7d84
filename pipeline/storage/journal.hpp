#pragma once

#include "pipeline/events/batch.hpp"
#include "pipeline/query/lookup_table.hpp"
#include "pipeline/storage/mark.hpp"
#include "pipeline/storage/segment_log.hpp"

namespace tidemark {

// One step of the log that all output follows from.
struct JournalEntry {
  enum class Kind : std::uint8_t {
    uploads,  // With an empty batch, a tick that makes timers fire.
    flush,    // Some queries are changing.
    lookup,
  };

  Kind kind = Kind::uploads;
  std::uint64_t number = 0;
  Clock clock;
  Batch batch;
  std::vector<std::string> flushed_queries;
  std::shared_ptr<const LookupTable> lookup;  // In place of the last; null for none.
};

// The entries since the last checkpoint. Its items are records.
class Journal {
 public:
  Journal(Folder& folder, Access access, std::uint64_t segment_bytes, Position known_end);

  // Numbers the entry. False if the disk is full.
  [[nodiscard]] bool append(JournalEntry& entry);
  void sync();

  void read(Position from, const std::function<void(JournalEntry)>& visit,
            const OnDamage& on_damage) const;

  [[nodiscard]] SegmentLog& log() { return log_; }
  [[nodiscard]] const SegmentLog& log() const { return log_; }

 private:
  // Without this, damage to the last frames could not be told from a torn tail.
  Mark<Position> synced_end_;
  SegmentLog log_;
};

}  // namespace tidemark
