#pragma once

#include <future>

#include "pipeline/runtime/forwarder_thread.hpp"
#include "pipeline/runtime/growth_meter.hpp"
#include "pipeline/runtime/sequencer_loop.hpp"
#include "pipeline/runtime/writer_thread.hpp"

namespace tidemark {

struct PipelineStatus {
  struct Delivery {
    std::uint64_t waiting = 0;
    std::uint64_t parked = 0;
    std::string trouble;
  };

  Hindrance hindrance = Hindrance::none;
  ShardStats shards;
  PerStream<Delivery> streams{};
  std::uint64_t disk_used_bytes = 0;
  std::uint64_t disk_room_bytes = 0;
  // How long the room would last with the collector away. Nothing while no results are produced.
  std::optional<double> hours_of_room;
  // How far back duplicates are sure to be recognized.
  Duration dedup_horizon{};
  std::vector<std::string> damage;
};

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

  // Sends it through the log. Throws std::invalid_argument if it is too large.
  void replace_lookup(std::shared_ptr<const LookupTable> table);

  // After the last submission: stores all that was accepted, and delivers for a short while.
  void stop();

 private:
  void run_sequencer();
  void report(const Damage& damage);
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
  Inlet inlet_;
  SequencerSignals signals_;
  Sequencer sequencer_;
  StoreWriter writer_;
  WriterThread writer_thread_;
  PerStream<std::unique_ptr<ForwarderThread>> forwarders_;
  std::unique_ptr<ShardThreads> shards_;  // Set before the hindrance stops being `recovering`.
  std::promise<void> recovery_end_;
  std::jthread sequencer_thread_;
};

}  // namespace tidemark
