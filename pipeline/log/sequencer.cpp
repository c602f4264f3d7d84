#include "pipeline/log/sequencer.hpp"

namespace tidemark {

void Sequencer::restore(const Rules& rules, const Clock& clock) {
  request_keys_ = {};
  lookup.reset();
  request_keys_.set_limits(rules.dedup, rules.request_key_bytes());
  clock_ = clock;
}

void Sequencer::replayed(const JournalEntry& entry) {
  request_keys_.remember(entry.batch, entry.clock.elapsed);
  if (entry.kind == JournalEntry::Kind::lookup) lookup = entry.lookup;
  clock_ = entry.clock;
}

bool Sequencer::append(JournalEntry& entry, HostTime now) {
  // One upload is limited to less, but a batch of many TCP lines must not wait for ever.
  const auto bytes = std::min<std::uint64_t>(entry.batch.size_bytes(), store_.max_disk_bytes() / 2);
  if (!entry.batch.events.empty() && !claim_room(bytes, now.uptime)) return false;
  entry.clock = now.wall_is_set() ? Clock{now.wall, elapsed(now)} : clock_;
  request_keys_.mark_duplicates(entry.batch, entry.clock.elapsed);
  if (!store_.journal().append(entry)) return false;
  replayed(entry);
  return true;
}

// Asking the file system is slow, so one answer serves for a short while and a part of the room.
bool Sequencer::claim_room(std::uint64_t bytes, Duration uptime) {
  constexpr Duration answer_lifetime = 50ms;
  constexpr std::uint64_t claimed_share_divisor = 16;
  if (bytes <= claimed_bytes_ && uptime < claimed_at_ + answer_lifetime) {
    claimed_bytes_ -= bytes;
    return true;
  }
  const auto room = store_.room_for_uploads();
  claimed_at_ = uptime;
  claimed_bytes_ = bytes <= room ? (room - bytes) / claimed_share_divisor : 0;
  return bytes <= room;
}

std::shared_ptr<const CheckpointMarker> Sequencer::begin_checkpoint(const Rules& rules) {
  SegmentLog& journal = store_.journal().log();
  journal.roll();
  return std::make_shared<const CheckpointMarker>(
      CheckpointMarker{{.rules = rules, .journal = journal.end(), .clock = clock_, .end = {}},
                       request_keys_.save(),
                       lookup});
}

}  // namespace tidemark
