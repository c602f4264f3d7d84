#include "pipeline/log/sequencer.hpp"

namespace tidemark {

HostTime HostTime::now() {
  using std::chrono::floor;
  return {floor<Duration>(std::chrono::system_clock::now()),
          floor<Duration>(std::chrono::steady_clock::now().time_since_epoch())};
}

void Sequencer::restore(const Rules& rules, const Clock& clock) {
  request_keys_ = {};
  request_keys_.set_limits(rules.dedup, rules.request_key_bytes());
  clock_ = clock;
}

void Sequencer::replayed(const JournalEntry& entry) {
  request_keys_.remember(entry.batch, entry.clock.elapsed);
  clock_ = entry.clock;
}

bool Sequencer::append(JournalEntry& entry, HostTime now) {
  if (!entry.batch.events.empty() && entry.batch.size_bytes() > store_.room_for_uploads()) {
    return false;
  }
  entry.clock = now.wall_is_set() ? Clock{now.wall, elapsed(now)} : clock_;
  request_keys_.mark_duplicates(entry.batch, entry.clock.elapsed);
  if (!store_.journal().append(entry)) return false;
  replayed(entry);
  return true;
}

std::shared_ptr<const CheckpointMarker> Sequencer::begin_checkpoint(const Rules& rules) {
  SegmentLog& journal = store_.journal().log();
  journal.roll();
  return std::make_shared<const CheckpointMarker>(
      CheckpointMarker{{.rules = rules, .journal = journal.end(), .clock = clock_, .end = {}},
                       request_keys_.save()});
}

}  // namespace tidemark
