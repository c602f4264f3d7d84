#include "pipeline/storage/journal.hpp"

#include <fmt/format.h>

#include "pipeline/text.hpp"

namespace tidemark {

Journal::Journal(Folder& folder, Access access, std::uint64_t segment_bytes, Position known_end)
    : synced_end_(folder, "journal.end", access),
      log_(folder, "journal", access, segment_bytes, std::max(known_end, synced_end_.get())) {}

bool Journal::append(JournalEntry& entry) {
  ByteWriter write;
  write(entry.kind, entry.clock);
  if (entry.kind == JournalEntry::Kind::flush) write(entry.flushed_queries);
  if (entry.kind == JournalEntry::Kind::lookup) write(entry.lookup ? entry.lookup->save() : "");
  write(entry.batch.part_sizes());
  const std::string head = write.take();
  std::array<std::string_view, 1 + std::tuple_size_v<Batch::Parts>> payload{head};
  std::ranges::copy(entry.batch.parts(), payload.begin() + 1);
  entry.number = log_.end().frames;
  return log_.append(payload, static_cast<std::uint32_t>(entry.batch.count_records()));
}

void Journal::sync() {
  if (log_.end() == synced_end_.get()) return;
  log_.sync();
  synced_end_.set(log_.end());
}

void Journal::read(Position from, const std::function<void(JournalEntry)>& visit,
                   const OnDamage& on_damage) const {
  // A report waits for the next intact entry, whose arrival bounds the loss in time.
  std::vector<Damage> unreported;
  Time last_arrival = long_ago;
  const auto report = [&](Time next_arrival) {
    for (Damage& damage : std::exchange(unreported, {})) {
      damage.consequence =
          fmt::format("lost {} records that arrived between {} and {}", damage.lost.items,
                      last_arrival == long_ago ? "the last checkpoint" : describe(last_arrival),
                      next_arrival == never ? "the last stop" : describe(next_arrival));
      on_damage(std::move(damage));
    }
  };

  SegmentLog::Reader frames(log_, from,
                            [&](Damage damage) { unreported.push_back(std::move(damage)); });
  while (const auto frame = frames.next()) {
    ByteReader read(frame->payload);
    JournalEntry entry;
    entry.number = frame->position.frames;
    read(entry.kind, entry.clock);
    if (entry.kind == JournalEntry::Kind::flush) read(entry.flushed_queries);
    if (entry.kind == JournalEntry::Kind::lookup)
      entry.lookup = LookupTable::load(read.read<std::string_view>());
    entry.batch = Batch::read(read);
    report(entry.clock.wall);
    last_arrival = entry.clock.wall;
    visit(std::move(entry));
  }
  report(never);
}

}  // namespace tidemark
