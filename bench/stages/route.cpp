#include <benchmark/benchmark.h>

#include "bench/stages/samples.hpp"
#include "pipeline/runtime/shard_threads.hpp"
#include "protocols/upstream/ndjson.hpp"

namespace tidemark::bench {
namespace {

// Batches through the queues to every shard's thread, each of which picks out its runs. They are
// marked as duplicates, so no window is touched. Items are readings; the time is that of all
// threads.
void route(benchmark::State& state, Layout layout) {
  auto batches = make_batches(layout, 256);
  for (Batch& batch : batches) {
    for (Run& run : batch.runs) run.duplicate = true;
  }
  const Rules rules{.shards = static_cast<std::uint32_t>(state.range(0))};
  Credits in_flight(MiB);
  ShardThreads shards(
      make_shard_workers(rules, ndjson_format(), MiB), [](const ShardOutput&) {}, [] {});
  std::size_t next = 0;
  std::size_t readings = 0;
  while (state.KeepRunning()) {
    const Batch& batch = batches[next++ % batches.size()];
    readings += batch.events.size();
    shards.dispatch(JournalEntry{.batch = batch}, in_flight.wait_and_take(batch.size_bytes()));
  }
  shards.finish();
  if (shards.stats().duplicate_readings != readings)
    state.SkipWithError("a reading did not reach one shard");
  state.SetItemsProcessed(static_cast<std::int64_t>(readings));
}

BENCHMARK_CAPTURE(route, lines, Layout::lines)
    ->ArgName("shards")
    ->Arg(2)
    ->Arg(16)
    ->MeasureProcessCPUTime();
BENCHMARK_CAPTURE(route, gateway, Layout::gateway)
    ->ArgName("shards")
    ->Arg(2)
    ->Arg(16)
    ->MeasureProcessCPUTime();

}  // namespace
}  // namespace tidemark::bench
