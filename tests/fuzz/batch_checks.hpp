#pragma once

#include <simdjson.h>

#include <cmath>

#include "pipeline/events/batch.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace tidemark::test {

// What the engine and the output take for granted of any reader.
inline void require_sound(const Batch& batch) {
  std::size_t events = 0;
  for (const Run& run : batch.runs) {
    events += run.events;
    require(simdjson::validate_utf8(batch.text(run.device)), "a device is UTF-8");
  }
  require(events == batch.events.size(), "the runs cover the events");
  for (const Event& event : batch.events) {
    if (!event.is_reading()) continue;
    require(std::isfinite(event.value), "a value is finite");
    require(event.time > long_ago && event.time < never, "a time is in range");
    require(simdjson::validate_utf8(batch.text(event.name)), "a series name is UTF-8");
  }
}

}  // namespace tidemark::test
