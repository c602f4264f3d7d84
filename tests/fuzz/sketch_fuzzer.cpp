#include "pipeline/sketch/distinct_sketch.hpp"
#include "pipeline/sketch/quantile_sketch.hpp"
#include "tests/fuzz/batch_checks.hpp"

namespace tidemark::test {
namespace {

template <typename Sketch>
void load_and_export(std::string_view bytes) {
  Sketch sketch;
  ByteReader reader(bytes);
  try {
    sketch.load(reader);
  } catch (const std::runtime_error&) {
    return;
  }
  Sketch merged;
  merged.merge(sketch);
  const std::string json = merged.export_json();
  require(json == sketch.export_json(), "merging into nothing changes nothing");
  simdjson::dom::parser parser;
  require(parser.parse(json).error() == simdjson::SUCCESS, "an export is JSON");
}

}  // namespace

void fuzz(std::string_view input) {
  load_and_export<QuantileSketch>(input);
  load_and_export<DistinctSketch>(input);
}

}  // namespace tidemark::test
