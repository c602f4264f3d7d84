#pragma once

#include <deque>

#include "pipeline/log/sequencer.hpp"
#include "pipeline/runtime/inlet.hpp"
#include "pipeline/runtime/settings.hpp"
#include "pipeline/runtime/shard_threads.hpp"

namespace tidemark {

// What other threads tell the sequencer's, and learn from it.
struct SequencerSignals {
  std::atomic<bool> stop = false;
  std::atomic<bool> checkpoint_running = false;
  std::atomic<bool> checkpoint_failed = false;
  std::atomic<Duration> elapsed{};
  std::atomic<Duration> keys_dropped_through = -forever;
  Pulse pulse;
};

// The sequencer's thread once it has recovered. Each round journals what has arrived, syncs once
// for all of it, acknowledges, and passes it to the shards. It adds ticks and checkpoints when due.
class SequencerLoop {
 public:
  SequencerLoop(const PipelineSettings& settings, Rules rules, Store& store, Sequencer& sequencer,
                Inlet& inlet, ShardThreads& shards, SequencerSignals& signals);

  // Opens the inlet.
  void begin(bool journal_is_unsaved);
  // Until told to stop.
  void run();

 private:
  struct Journalled {
    JournalEntry entry;
    Credits::Held credit;
  };

  void reserve_for_checkpoint(const ShardStats& stats);
  void journal_submissions();
  bool journal(Submission& submission);
  void tick();
  void commit();
  void sync();
  void wake_shards();
  [[nodiscard]] bool checkpoint_is_due() const;
  void begin_checkpoint();
  void update_hindrance();
  void log_memory_pressure(const QueryStats& stats);
  [[nodiscard]] Steady::time_point next_deadline(Duration next_timer) const;
  void finish();

  const PipelineSettings& settings_;
  const Rules rules_;
  Store& store_;
  Sequencer& sequencer_;
  Inlet& inlet_;
  ShardThreads& shards_;
  SequencerSignals& signals_;

  HostTime now_{};
  std::deque<Submission> waiting_for_room_;
  std::vector<std::function<void(Hindrance)>> unacknowledged_;
  std::vector<Journalled> unsynced_;
  std::size_t senders_at_work_ = 0;

  // These moments are uptimes.
  Duration shards_woken_at_{};
  Duration wake_shards_at_ = forever;
  Duration sync_at_ = forever;
  Duration next_tick_at_{};
  Duration checkpoint_at_ = forever;  // Set by the first entry since the last one.
  Duration no_checkpoint_before_{};
  Duration full_until_{};
  bool full_ = false;

  std::uint64_t squeezes_ = 0;  // Evictions, and readings that found no room.
  Duration squeezed_until_ = forever;
};

}  // namespace tidemark
