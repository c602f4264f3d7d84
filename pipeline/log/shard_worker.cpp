#include "pipeline/log/shard_worker.hpp"

#include "pipeline/engine/combiner.hpp"
#include "pipeline/engine/shard.hpp"

namespace tidemark {
namespace {

constexpr std::size_t largest_block_bytes = 64 * KiB;
// A post is made of whole blocks, so one may leave that much of it empty.
constexpr std::size_t fewest_blocks_in_post = 4;

}  // namespace

ShardWorker::ShardWorker(const Rules& rules, std::uint32_t index, const OutputFormat& format,
                         std::size_t largest_post_bytes, const PerStream<Progress>& already_held,
                         const std::shared_ptr<PartialsExchange>& exchange)
    : index_(index),
      side_output_(rules.side_output),
      block_bytes_(std::min(largest_post_bytes / fewest_blocks_in_post, largest_block_bytes)),
      already_held_(already_held),
      encoder_(format.make_encoder(rules)) {
  ResultSink& sink = *this;
  if (index < rules.shards) {
    lane_ = std::make_unique<Shard>(rules, index, sink, exchange);
  } else {
    lane_ = std::make_unique<Combiner>(rules, sink, exchange);
  }
}

void ShardWorker::process(const ShardInput& input, const Emit& emit) {
  emit_ = &emit;
  std::visit([this](const auto& step) { run(step); }, input);
}

void ShardWorker::flush(const Emit& emit) {
  emit_ = &emit;
  for (const Stream stream : all_streams) hand_over(stream);
}

void ShardWorker::run(const JournalEntry& entry) {
  for (Pending& pending : pending_) pending.through = {entry.number, 0};
  lane_->apply(entry.clock, entry.batch);
  for (const std::string& query : entry.flushed_queries) lane_->flush_windows(query);
  if (entry.kind == JournalEntry::Kind::lookup) lane_->use_lookup(entry.lookup);
  for (Pending& pending : pending_) pending.through = {entry.number + 1, 0};
}

void ShardWorker::run(const std::shared_ptr<const CheckpointMarker>& marker) {
  flush(*emit_);
  lane_->save([&](StatePart part) { (*emit_)(SavedState{marker, std::move(part)}); });
  (*emit_)(SavedState{marker, std::nullopt});
}

void ShardWorker::run(EndOfInput) { lane_->close_windows(); }

bool ShardWorker::put(const Pane& pane) {
  lane_->lookout().note(pane);
  return add(Stream::results, pane);
}

void ShardWorker::put(const SideRecord& record) {
  if (side_output_ == SideOutput::drop) return;
  add(side_output_ == SideOutput::separate ? Stream::side : Stream::results, record);
}

bool ShardWorker::add(Stream stream, const auto& result) {
  Pending& pending = pending_[stream];
  const bool is_new = pending.through >= already_held_[stream];
  if (is_new) {
    const std::string_view line = encoder_->encode(result);
    if (pending.lines.size() + line.size() > block_bytes_) hand_over(stream);
    if (pending.count++ == 0) pending.lines.reserve(block_bytes_);
    pending.lines += line;
  }
  ++pending.through.lines;
  return is_new;
}

void ShardWorker::hand_over(Stream stream) {
  Pending& pending = pending_[stream];
  if (pending.count == 0) return;
  (*emit_)(ResultLines{stream, index_, std::exchange(pending.lines, {}),
                       std::exchange(pending.count, 0), pending.through});
}

ShardWorkers make_shard_workers(const Rules& rules, const OutputFormat& format,
                                std::size_t largest_post_bytes,
                                const PerStream<std::vector<Progress>>& already_held) {
  ShardWorkers workers;
  const auto exchange =
      rules.lanes() > rules.shards ? std::make_shared<PartialsExchange>(rules.shards) : nullptr;
  for (std::uint32_t index = 0; index < rules.lanes(); ++index) {
    PerStream<Progress> held{};
    for (const Stream stream : all_streams) {
      if (!already_held[stream].empty()) held[stream] = already_held[stream][index];
    }
    workers.push_back(
        std::make_unique<ShardWorker>(rules, index, format, largest_post_bytes, held, exchange));
  }
  return workers;
}

}  // namespace tidemark
