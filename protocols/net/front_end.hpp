#pragma once

#include "protocols/json/json_reader.hpp"
#include "protocols/net/intake.hpp"

namespace tidemark {

// What the front ends of one loop share.
struct FrontEnd {
  FrontEnd(const ReadOptions& read_options, Inlet& inlet, Credits& shared_decoding)
      : options(read_options),
        decoding(shared_decoding),
        counts(inlet.requests),
        reader(read_options),
        requests(loop, inlet, false),
        streams(loop, inlet, true) {}

  const ReadOptions& options;
  Credits& decoding;
  RequestCounts& counts;
  EventLoop loop;
  JsonReader reader;
  Intake requests;
  Intake streams;
};

}  // namespace tidemark
