#include <benchmark/benchmark.h>

#include "bench/stages/samples.hpp"

namespace tidemark::bench {
namespace {

struct CountingSink final : ResultSink {
  bool put(const Pane& pane) override {
    readings += pane.totals.readings;
    return true;
  }
  void put(const SideRecord& /*record*/) override {}

  std::int64_t readings = 0;
};

// Events to panes, in one shard that starts empty. Items are the readings that reach a pane.
void window(benchmark::State& state, Layout layout) {
  const auto batches = make_batches(layout, 4096);
  CountingSink sink;
  while (state.KeepRunning()) {
    Shard shard({.query = {.window = 10s}}, 0, sink);
    for (const Batch& batch : batches) shard.apply({.wall = start}, batch);
    shard.close_windows();
  }
  state.SetItemsProcessed(sink.readings);
}

BENCHMARK_CAPTURE(window, lines, Layout::lines);
BENCHMARK_CAPTURE(window, gateway, Layout::gateway);

}  // namespace
}  // namespace tidemark::bench
