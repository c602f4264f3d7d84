#include <benchmark/benchmark.h>

#include "bench/stages/samples.hpp"
#include "protocols/json/json_reader.hpp"

namespace tidemark::bench {
namespace {

// JSON text to judged events. Items are records.
void decode(benchmark::State& state, Layout layout) {
  const auto uploads = make_uploads(layout, 256);
  const ReadOptions options;
  JsonReader reader(options);
  BatchBuilder builder;
  Receipt receipt;
  std::size_t next = 0;
  while (state.KeepRunning()) {
    const auto mark = builder.mark();
    std::ignore = reader.read_request(uploads[next++ % uploads.size()], {.now = start}, builder);
    judge(builder.batch(), builder.events_since(mark), start, options.time_limits, receipt);
    if (next % 32 == 0) benchmark::DoNotOptimize(builder.take());
  }
  if (receipt.accepted < next * records_per_upload * 9 / 10)
    state.SkipWithError("records were not read");
  state.SetItemsProcessed(state.iterations() * records_per_upload);
}

BENCHMARK_CAPTURE(decode, lines, Layout::lines);
BENCHMARK_CAPTURE(decode, array, Layout::array);
BENCHMARK_CAPTURE(decode, envelope, Layout::envelope);
BENCHMARK_CAPTURE(decode, shuffled, Layout::shuffled);
BENCHMARK_CAPTURE(decode, text, Layout::text);
BENCHMARK_CAPTURE(decode, broken_lines, Layout::broken_lines);
BENCHMARK_CAPTURE(decode, gateway, Layout::gateway);

}  // namespace
}  // namespace tidemark::bench
