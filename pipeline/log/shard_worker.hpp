#pragma once

#include "pipeline/engine/lane.hpp"
#include "pipeline/log/messages.hpp"
#include "pipeline/log/output_format.hpp"

namespace tidemark {

class PartialsExchange;

// Feeds one shard, or the combiner, and gathers its encoded results into blocks of lines. It
// numbers them, so that recovery can leave out those that an outbox already holds. Belongs to one
// thread.
class ShardWorker final : private ResultSink {
 public:
  ShardWorker(const Rules& rules, std::uint32_t index, const OutputFormat& format,
              std::size_t largest_post_bytes, const PerStream<Progress>& already_held,
              const std::shared_ptr<PartialsExchange>& exchange);

  void process(const ShardInput& input, const Emit& emit);
  // Hands over the lines that have not yet filled a block.
  void flush(const Emit& emit);

  [[nodiscard]] Lane& lane() { return *lane_; }

 private:
  struct Pending {
    std::string lines;
    std::uint32_t count = 0;
    Progress through;  // After the last line that the shard produced.
  };

  void run(const JournalEntry& entry);
  void run(const std::shared_ptr<const CheckpointMarker>& marker);
  void run(EndOfInput);

  bool put(const Pane& pane) override;
  void put(const Alert& alert) override { add(Stream::results, alert); }
  void put(const ForwardedRecord& record) override { add(Stream::results, record); }
  void put(const SideRecord& record) override;
  bool add(Stream stream, const auto& result);
  void hand_over(Stream stream);

  const std::uint32_t index_;
  const SideOutput side_output_;
  const std::size_t block_bytes_;
  const PerStream<Progress> already_held_;
  const std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Lane> lane_;
  PerStream<Pending> pending_{};
  const Emit* emit_ = nullptr;  // Set during `process` and `flush`.
};

using ShardWorkers = std::vector<std::unique_ptr<ShardWorker>>;

// One for each lane, in an order in which one thread can run them. `already_held` has an entry for
// each, or none.
ShardWorkers make_shard_workers(const Rules& rules, const OutputFormat& format,
                                std::size_t largest_post_bytes,
                                const PerStream<std::vector<Progress>>& already_held = {});

}  // namespace tidemark
