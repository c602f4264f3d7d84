#include <benchmark/benchmark.h>

#include <random>

#include "bench/stages/samples.hpp"
#include "pipeline/storage/compression.hpp"
#include "protocols/upstream/ndjson.hpp"

namespace tidemark::bench {
namespace {

std::vector<Pane> make_panes(std::size_t count) {
  std::mt19937 random(count);
  std::vector<Pane> panes(count, {.generation = 1,
                                  .device = "dev-000042",
                                  .name = "temperature",
                                  .bounds = {start, start + 10s}});
  for (Pane& pane : panes) {
    for (int reading = 0; reading < 10; ++reading)
      pane.totals.add(static_cast<double>(random() % 10'000) / 100);
  }
  return panes;
}

// Panes to JSON lines and, with `stored`, on to the outbox's form. Items are panes.
void encode(benchmark::State& state, bool stored) {
  const auto panes = make_panes(4096);
  const auto encoder = ndjson_format().make_encoder({.source = "edge-1", .generation = 1});
  std::string lines;
  while (state.KeepRunning()) {
    lines.clear();
    for (const Pane& pane : panes) lines += encoder->encode(pane);
    benchmark::DoNotOptimize(stored ? compress(lines).size() : lines.size());
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(panes));
}

BENCHMARK_CAPTURE(encode, lines, false);
BENCHMARK_CAPTURE(encode, stored, true);

}  // namespace
}  // namespace tidemark::bench
