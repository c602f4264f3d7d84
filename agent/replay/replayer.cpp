#include "agent/replay/replayer.hpp"

#include "protocols/upstream/ndjson.hpp"

namespace tidemark {

Replayer::Replayer(const EngineOptions& options, Write write)
    : reader_(options.reading, [this](Batch batch) { dispatch(std::move(batch)); }),
      write_(std::move(write)),
      shards_(
          make_shard_workers(options.rules, ndjson_format(), MiB),
          [this](const ShardOutput& output) {
            const auto& block = std::get<ResultLines>(output);
            const std::scoped_lock lock(write_mutex_);
            write_(block.stream, block.lines);
          },
          [] {}) {
  shards_.dispatch(JournalEntry{.kind = JournalEntry::Kind::lookup, .lookup = options.lookup});
}

void Replayer::dispatch(Batch batch) {
  auto credit = in_flight_.wait_and_take(batch.size_bytes());
  shards_.dispatch(JournalEntry{.batch = std::move(batch)}, std::move(credit));
}

ShardStats Replayer::finish() {
  shards_.dispatch(EndOfInput{});
  shards_.finish();
  return shards_.stats();
}

}  // namespace tidemark
