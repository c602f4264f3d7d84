#pragma once

#include <deque>

#include "pipeline/delivery/forwarder.hpp"
#include "pipeline/log/recovery.hpp"
#include "protocols/upstream/ndjson.hpp"

namespace tidemark::test {

// The agent's real parts without its threads. The caller decides whose turn it is.
class SteppedAgent {
 public:
  static constexpr std::uint64_t max_disk_bytes = 256 * KiB;  // So that segments are small.

  SteppedAgent(Folder& folder, Destination& collector, std::size_t post_bytes,
               const OnDamage& on_damage)
      : store(folder, Access::exclusive, max_disk_bytes, on_damage),
        post_bytes_(post_bytes),
        writer_(store, post_bytes,
                {[](Stream, std::uint64_t) {}, [this](bool) { checkpoint_running_ = false; }}) {
    for (const Stream stream : all_streams)
      forwarders_.emplace_back(store, stream, collector, ndjson_format(), 0);
  }

  void recover(const Rules& wanted, HostTime now, const std::function<void()>& wait_for_room,
               std::shared_ptr<const LookupTable> lookup = {}) {
    state_ = tidemark::recover(store, sequencer_, writer_,
                               {wanted, false, ndjson_format(), post_bytes_, [now] { return now; },
                                wait_for_room, std::move(lookup)});
    lanes_.resize(state_.workers.size());
  }
  [[nodiscard]] const Rules& rules() const { return state_.rules; }

  // Numbers the entry and gives it its clock.
  bool append(JournalEntry& entry, HostTime now) {
    if (!sequencer_.append(entry, now)) return false;
    unsynced_.push_back(entry);
    return true;
  }

  void sync() {
    sequencer_.sync();
    for (JournalEntry& entry : std::exchange(unsynced_, {})) dispatch(std::move(entry));
  }

  // After a sync.
  void begin_checkpoint() {
    if (!std::exchange(checkpoint_running_, true))
      dispatch(sequencer_.begin_checkpoint(state_.rules));
  }

  // Each returns whether it did anything.
  bool step_shard(std::size_t index) {
    Lane& lane = lanes_[index];
    const Emit emit = [&](ShardOutput output) { lane.outputs.push_back(std::move(output)); };
    if (lane.inputs.empty()) {
      state_.workers[index]->flush(emit);
      return false;
    }
    const bool must_wait = std::holds_alternative<JournalEntry>(*lane.inputs.front()) &&
                           !state_.workers[index]->lane().is_ready();
    if (must_wait) return false;
    state_.workers[index]->process(*lane.inputs.front(), emit);
    lane.inputs.pop_front();
    return true;
  }

  bool step_writer(std::size_t shard) {
    auto& outputs = lanes_[shard].outputs;
    if (outputs.empty() || !writer_.write(outputs.front())) return false;
    outputs.pop_front();
    return true;
  }

  bool store_post(Stream stream) {
    return writer_.waiting_lines(stream) > 0 && writer_.store_post(stream);
  }
  Forwarder::Step forward(Stream stream) {
    return forwarders_[static_cast<std::size_t>(stream)].step({});
  }

  // Until all is stored, and delivered or held up.
  void settle() {
    sync();
    for (bool busy = true; std::exchange(busy, false);) {
      for (std::size_t shard = 0; shard < lanes_.size(); ++shard) {
        while (step_shard(shard)) busy = true;
        while (step_writer(shard)) busy = true;
      }
      for (const Stream stream : all_streams) {
        busy = store_post(stream) || busy;
        while (forward(stream).wait == 0ms) busy = true;
      }
    }
  }

  Store store;

 private:
  struct Lane {
    std::deque<std::shared_ptr<const ShardInput>> inputs;
    std::deque<ShardOutput> outputs;
  };

  void dispatch(ShardInput input) {
    const auto shared = std::make_shared<const ShardInput>(std::move(input));
    for (Lane& lane : lanes_) lane.inputs.push_back(shared);
  }

  std::size_t post_bytes_;
  Sequencer sequencer_{store};
  StoreWriter writer_;
  std::deque<Forwarder> forwarders_;
  Recovered state_;
  std::vector<JournalEntry> unsynced_;
  std::vector<Lane> lanes_;
  bool checkpoint_running_ = false;
};

}  // namespace tidemark::test
