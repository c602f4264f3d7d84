#pragma once

#include "pipeline/host_time.hpp"
#include "pipeline/log/messages.hpp"
#include "pipeline/log/request_keys.hpp"
#include "pipeline/storage/store.hpp"

namespace tidemark {

// Puts uploads in order, gives them their time and writes them to the journal. One thread owns it.
class Sequencer {
 public:
  explicit Sequencer(Store& store) : store_(store) {}

  // While recovering.
  void restore(const Rules& rules, const Clock& clock);
  void load_request_keys(std::string_view part) { request_keys_.load(part); }
  void replayed(const JournalEntry& entry);
  // Elapsed time goes on from the last entry: timers stand still while the agent is down.
  void resume_at(HostTime now) { elapsed_at_boot_ = clock_.elapsed - now.uptime; }

  // False, with nothing kept, if there is no room. A tick or a flush may use the results' reserve.
  [[nodiscard]] bool append(JournalEntry& entry, HostTime now);
  // Only after this may entries reach the shards.
  void sync() { store_.journal().sync(); }

  // All entries must have been synced. The checkpoint will be loaded under `rules`.
  std::shared_ptr<const CheckpointMarker> begin_checkpoint(const Rules& rules);

  [[nodiscard]] Duration elapsed(HostTime now) const { return elapsed_at_boot_ + now.uptime; }
  [[nodiscard]] const RequestKeys& request_keys() const { return request_keys_; }

  std::shared_ptr<const LookupTable> lookup;  // As of the last entry.

 private:
  bool claim_room(std::uint64_t bytes, Duration uptime);

  Store& store_;
  std::uint64_t claimed_bytes_ = 0;
  Duration claimed_at_{};
  RequestKeys request_keys_;
  Clock clock_;  // Of the last entry.
  Duration elapsed_at_boot_{};
};

}  // namespace tidemark
