#pragma once

#include <functional>
#include <span>
#include <vector>

#include "pipeline/engine/device_table.hpp"
#include "pipeline/engine/results.hpp"
#include "pipeline/engine/seen_ids.hpp"
#include "pipeline/engine/timer_queue.hpp"
#include "pipeline/events/batch.hpp"

namespace tidemark {

constexpr std::uint32_t shard_of(std::uint64_t device_hash, std::uint32_t shards) {
  return static_cast<std::uint32_t>(((device_hash >> 32) * shards) >> 32);
}

// As good as random, yet the same in a recovery. Never 0, which stands for a replay.
inline std::uint32_t derive_generation(std::uint32_t from, std::uint64_t salt) {
  return static_cast<std::uint32_t>(hash_together(from, salt)) | 1U;
}

// A piece of a checkpoint that can be loaded without the others, by any number of shards.
struct StatePart {
  std::string bytes;
  std::uint32_t devices = 0;
};

struct ShardStats {
  // Readings by what became of them: `none` counted. Under `invalid` it is records.
  std::array<std::uint64_t, reason_names.size()> outcomes{};
  std::uint64_t duplicate_readings = 0;
  std::uint64_t panes = 0;
  std::uint64_t devices = 0;
  std::uint64_t windows = 0;
  std::uint64_t state_bytes = 0;
  Duration ids_dropped_through = -forever;
  Duration next_timer = forever;

  void merge(const ShardStats& other);
};

// Windows, watermarks and panes for the devices that hash to it. Belongs to one thread, reads no
// clock and does no I/O: what it puts into its sink follows from its state and its input alone.
class Shard {
 public:
  Shard(const Rules& rules, std::uint32_t index, ResultSink& sink);

  // Fires the timers due by `clock`, then applies this shard's part of each upload.
  void apply(const Clock& clock, const Batch& batch);

  // The end of input: every watermark passes every window.
  void close_windows();

  // The query changes: sends what is unreported, and drops every device.
  void flush_windows();

  void save(const std::function<void(StatePart)>& put);
  // Takes this shard's devices from a part that any shard saved.
  void load(std::string_view part);
  // After the last part. `incomplete` says that some devices' state was lost.
  void finish_loading(const Clock& clock, bool incomplete);

  [[nodiscard]] ShardStats stats() const;

 private:
  struct Touched {
    Device* device;
    UploadTimes times;
  };
  struct LateChange {
    Device* device;
    Time end;
    Interval* interval;
    NameId name;
  };
  // What the readings of one run have in common, looked up when first needed.
  struct RunState {
    HashedText id;
    Device* device = nullptr;
    Time end = long_ago;
    Interval* interval = nullptr;
  };

  // An upload's steps: shard.cpp.
  void apply_run(const Batch& batch, TextId device, std::span<const Event> events);
  bool touch(RunState& run);
  Reason count_reading(const Batch& batch, RunState& run, const Event& reading);
  Window* begin_window(const Batch& batch, RunState& run, TextId name);
  void finish_upload();
  void send_passed_windows(Device& device, Time through);
  void send(Device& device, Time end, Window& window, Timing timing);
  void set_aside(const Batch& batch, const RunState& run, const Event& event, Reason reason);

  // Time passing: shard_timers.cpp.
  void advance_clock(const Clock& clock);
  void restart_devices_ahead();
  void fire_timer(Device& device);
  Duration send_idle_panes(Device& device, Duration through);
  void schedule(Device& device, Duration idle_due);
  void schedule_all();
  [[nodiscard]] Duration too_old_at(const Device& device) const;

  // Giving memory back: shard_memory.cpp.
  bool make_room(bool for_returning_device);
  bool release_oldest(DeviceTable::Shelves& shelves);
  bool forget_oldest(DeviceTable::Shelves& shelves);
  void release(Device& device);
  void forget(Device& device);
  void sweep_ids();

  // Checkpoints: shard_state.cpp.
  void load_summary(ByteReader& reader, std::uint32_t shards);
  void load_device(ByteReader& reader, bool with_windows);
  bool load_windows(ByteReader& reader, Device* device);
  void load_ids(ByteReader& reader);
  [[nodiscard]] std::uint32_t generation_of_newcomers() const {
    return floor_resets_ == 0 ? rules_.generation
                              : derive_generation(rules_.generation, floor_resets_);
  }
  [[nodiscard]] bool has_lost_state(const Device& device) const {
    return state_was_lost_ && (device.generation == rules_.generation ||
                               device.generation == generation_of_newcomers());
  }
  [[nodiscard]] bool owns(HashedText device) const {
    return shard_of(device.hash, rules_.shards) == index_;
  }

  const Rules rules_;
  const std::uint32_t index_;
  ResultSink& sink_;
  WindowGrid grid_;

  DeviceTable table_;
  TimerQueue timers_;
  SeenIds ids_;
  Clock clock_;
  Time wall_at_zero_ = long_ago;    // Wall time minus elapsed time. It moves when the clock steps.
  Time floor_ = long_ago;           // The floor of every device that is not known.
  std::uint64_t floor_resets_ = 0;  // A digest of the times that it was given up; 0 for none.
  std::uint64_t side_records_ = 0;
  bool state_was_lost_ = false;
  ShardStats stats_;

  // For the batch and the upload in hand.
  static constexpr NameId unresolved = std::numeric_limits<NameId>::max();
  std::vector<NameId> name_of_text_;
  std::vector<Touched> touched_;
  std::vector<LateChange> late_changes_;
  bool in_duplicate_ = false;  // A record may span two runs.
};

}  // namespace tidemark
