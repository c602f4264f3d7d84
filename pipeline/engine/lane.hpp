#pragma once

#include <deque>

#include "pipeline/observe/lookout.hpp"
#include "pipeline/query/record_fields.hpp"
#include "pipeline/windows/query_engine.hpp"
#include "pipeline/windows/saved_state.hpp"

namespace tidemark {

// One thread's part of the engine: a shard, or the combiner. Each sees every batch. It reads no
// clock and does no I/O: what it puts into its sink follows from its state and its input alone.
class Lane {
 public:
  virtual ~Lane() = default;

  // Fires the timers due by `clock`, then applies its part of each upload.
  virtual void apply(const Clock& clock, const Batch& batch) = 0;
  // Whether `apply` would return without waiting for another lane.
  [[nodiscard]] virtual bool is_ready() const = 0;

  void use_lookup(std::shared_ptr<const LookupTable> table) {
    fields_.use_lookup(std::move(table));
  }
  // The end of input: every watermark passes every window.
  void close_windows();
  // The query changes: sends what is unreported, and drops all its state.
  void flush_windows(std::string_view query);

  void save(const std::function<void(StatePart)>& put);
  // Takes its share of a part that any lane saved.
  void load(std::string_view part);
  // After the last part. `incomplete` says that some state was lost.
  void finish_loading(const Clock& clock, bool incomplete);

  [[nodiscard]] virtual ShardStats stats() const;
  // After recovery, which ran again what an earlier process had counted.
  void reset_counters();
  [[nodiscard]] Lookout& lookout() { return lookout_; }

 protected:
  // The kind of each item in a part that belongs to no query.
  enum class Item : std::uint8_t { numbered, ids };

  Lane(const Rules& rules, std::uint32_t index, ResultSink& sink);

  QueryEngine& add_engine(std::uint32_t place);
  Fates& fates(std::uint32_t place) { return stats_.queries[place].readings; }

  // Runs of one device that follow each other at one time, as its lines on TCP do.
  struct Visit {
    std::span<const Run> runs;
    std::span<const Event> events;
  };

  // These two take the engines through each upload. The first gives `apply` each visit that the
  // lane `takes`, and `apply` passes it on to the second.
  void for_each_visit(const Clock& clock, const Batch& batch, const auto& takes, const auto& apply);
  void for_each_run(const Visit& visit, const auto& apply);

  // Lets each query borrow of `spare_bytes`, and of what the others do not use.
  void share_out_memory(std::uint64_t spare_bytes);

  // For a reading of the record in hand.
  [[nodiscard]] SideRecord describe(const Event& reading, Reason reason);
  void set_aside(SideRecord record, std::string_view device);
  // `group` is null if there was no room for one.
  void set_aside_from_query(Reason reason, const QueryEngine& engine, const Group* group,
                            const Event& reading);
  std::uint64_t next_seq() { return numbered_++ * lanes_ + index_; }

  [[nodiscard]] virtual bool owns(HashedText group) const = 0;
  virtual void save_ids(PartWriter& /*parts*/) {}
  virtual void load_ids(std::string_view /*item*/) {}

  const Rules rules_;
  const std::uint32_t index_;
  ResultSink& sink_;
  RecordFields fields_;
  std::deque<QueryEngine> engines_;
  Clock clock_;
  ShardStats stats_;
  Lookout lookout_{rules_, clock_};

 private:
  void advance_clock(const Clock& clock);
  void finish_upload() {
    for (QueryEngine& engine : engines_) engine.finish_upload();
  }
  [[nodiscard]] std::string heading(std::string_view query) const;

  const std::uint32_t lanes_;
  std::uint64_t numbered_ = 0;  // Records with a `seq` so far.
  std::vector<SideRecord::Field> labels_;
};

void Lane::for_each_visit(const Clock& clock, const Batch& batch, const auto& takes,
                          const auto& apply) {
  advance_clock(clock);
  std::span<const Clock> clocks = batch.upload_clocks;
  const Event* event = batch.events.data();
  for (auto run = batch.runs.begin(); run != batch.runs.end();) {
    const auto first = run;
    const Event* const first_event = event;
    if (first->opens_upload) finish_upload();
    if (first->opens_upload && !clocks.empty()) advance_clock(clocks.front());
    bool ends_upload = false;
    do {
      if (run->opens_upload && !clocks.empty()) clocks = clocks.subspan(1);
      ends_upload = ends_upload || (run->opens_upload && run != first);
      event += run++->events;
    } while (run != batch.runs.end() && run->device == first->device &&
             run->duplicate == first->duplicate &&
             (!run->opens_upload || clocks.empty() || !clocks.front().started()));

    if (takes(*first)) {
      apply(Visit{{first, run}, {first_event, event}});
    } else if (ends_upload) {
      finish_upload();
    }
  }
  finish_upload();
}

void Lane::for_each_run(const Visit& visit, const auto& apply) {
  const Event* event = visit.events.data();
  for (const Run& run : visit.runs) {
    if (run.opens_upload && &run != visit.runs.data()) {
      for (QueryEngine& engine : engines_) engine.finish_upload_before_next_of_device();
    }
    apply(std::span(event, run.events));
    event += run.events;
  }
}

constexpr std::uint32_t shard_of(std::uint64_t device_hash, std::uint32_t shards) {
  return static_cast<std::uint32_t>(((device_hash >> 32) * shards) >> 32);
}

}  // namespace tidemark
