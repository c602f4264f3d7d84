#include <benchmark/benchmark.h>

#include "bench/stages/samples.hpp"
#include "pipeline/engine/shard.hpp"

namespace tidemark::bench {
namespace {

struct CountingSink final : ResultSink {
  bool put(const Pane& pane) override {
    readings += static_cast<std::int64_t>(pane.totals.readings);
    return true;
  }
  void put(const Alert& /*alert*/) override {}
  void put(const ForwardedRecord& /*record*/) override {}
  void put(const SideRecord& /*record*/) override {}

  std::int64_t readings = 0;
};

// Events to panes, in one shard that starts empty. Items are the readings that reach a pane.
void window(benchmark::State& state, Layout layout, const Query& query) {
  const Rules rules{.queries = {query}};
  const auto batches = make_batches(layout, 4096);
  CountingSink sink;
  while (state.KeepRunning()) {
    Shard shard(rules, 0, sink);
    for (const Batch& batch : batches) shard.apply({.wall = start}, batch);
    shard.close_windows();
  }
  state.SetItemsProcessed(sink.readings);
}

BENCHMARK_CAPTURE(window, lines, Layout::lines, Query{.window = 10s});
BENCHMARK_CAPTURE(window, gateway, Layout::gateway, Query{.window = 10s});
BENCHMARK_CAPTURE(window, sessions, Layout::lines, Query{.kind = WindowKind::session});
BENCHMARK_CAPTURE(window, quantiles, Layout::lines, Query{.window = 10s, .aggregates = {"p99"}});

}  // namespace
}  // namespace tidemark::bench
