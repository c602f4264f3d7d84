#pragma once

#include <future>

#include "pipeline/runtime/forwarder_thread.hpp"
#include "pipeline/runtime/growth_meter.hpp"
#include "pipeline/runtime/outbox_clock.hpp"
#include "pipeline/runtime/pipeline_status.hpp"
#include "pipeline/runtime/sequencer_loop.hpp"
#include "pipeline/runtime/writer_thread.hpp"

namespace tidemark {

// The live engine: its threads, from the inlet to the destinations, and their start and stop.
class Pipeline {
 public:
  Pipeline(PipelineSettings settings, Folder& folder, const PerStream<Destination*>& destinations);
  ~Pipeline() { stop(); }

  // Waits a while for recovery, which otherwise goes on in the background.
  void start(Duration longest_wait);
  [[nodiscard]] Inlet& inlet() { return inlet_; }
  // A larger upload might never find room.
  [[nodiscard]] std::uint64_t largest_storable_bytes() const { return store_.max_disk_bytes() / 4; }
  [[nodiscard]] PipelineStatus status();
  // From one thread, which it may hold up for a second. Nothing while it is recovering.
  std::optional<Sightings> ask(std::function<Sightings(Lookout&, const Clock& now)> question);
  // From one thread, often. False if some thread has had work for longer than `patience` and has
  // got nowhere, unless a full disk holds it back.
  [[nodiscard]] bool is_making_progress(Duration patience);

  // Sends it through the log. Throws std::invalid_argument if it is too large.
  void replace_lookup(std::shared_ptr<const LookupTable> table);

  // After the last submission: stores all that was accepted, and delivers for a short while.
  void stop();

 private:
  void run_sequencer();
  void report(const Damage& damage);
  void note_post(Stream stream, std::uint64_t bytes);
  void note_checkpoint(bool committed);
  void check_lookup_size(const LookupTable& table, std::string_view remedy) const;

  std::shared_ptr<const LookupTable> first_lookup_;  // Given up to the log.
  const PipelineSettings settings_;
  const PerStream<Destination*> destinations_;
  std::mutex damage_mutex_;
  std::vector<std::string> damage_;
  Store store_;
  const std::uint64_t state_bytes_ =
      std::min(settings_.rules.state_bytes, store_.largest_state_bytes());
  std::uint64_t largest_lookup_bytes_ = 0;
  GrowthMeter growth_{Steady::now()};
  PerStream<OutboxClock> outbox_clocks_;
  Published<PipelineStatus::Checkpoints> checkpoints_;
  Inlet inlet_;
  SequencerSignals signals_;
  Sequencer sequencer_;
  StoreWriter writer_;
  WriterThread writer_thread_;
  PerStream<std::unique_ptr<ForwarderThread>> forwarders_;
  // These two are set before the hindrance stops being `recovering`.
  std::unique_ptr<ShardThreads> shards_;
  std::string source_;
  std::promise<void> recovery_end_;
  std::jthread sequencer_thread_;
};

}  // namespace tidemark
