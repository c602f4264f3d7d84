#include <benchmark/benchmark.h>

#include <cmath>
#include <random>

#include "bench/stages/samples.hpp"
#include "pipeline/storage/compression.hpp"
#include "protocols/upstream/ndjson.hpp"

namespace tidemark::bench {
namespace {

std::vector<Totals> make_windows(std::size_t count) {
  std::mt19937 random(count);
  std::vector<Totals> windows(count);
  for (Totals& totals : windows) {
    for (int reading = 0; reading < 10; ++reading)
      totals.add(Reading{.value = static_cast<double>(random() % 10'000) / 100, .has_value = true});
  }
  return windows;
}

// Panes to JSON lines and, with `stored`, on to the outbox's form. Items are panes.
void encode(benchmark::State& state, bool stored) {
  const auto windows = make_windows(4096);
  const WindowId id{.generation = 1,
                    .device = "dev-000042",
                    .name = "temperature",
                    .bounds = {start, start + 10s}};
  const Rules rules{.generations = {1}, .source = "edge-1"};
  const auto encoder = ndjson_format().make_encoder(rules);
  std::string lines;
  while (state.KeepRunning()) {
    lines.clear();
    for (const Totals& totals : windows)
      lines += encoder->encode(Pane{.window = id, .totals = totals, .completeness = NAN});
    benchmark::DoNotOptimize(stored ? compress(lines).size() : lines.size());
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(windows));
}

BENCHMARK_CAPTURE(encode, lines, false);
BENCHMARK_CAPTURE(encode, stored, true);

}  // namespace
}  // namespace tidemark::bench
