#pragma once

#include "agent/flags/engine_flags.hpp"
#include "agent/live/collector_flags.hpp"
#include "pipeline/delivery/destination.hpp"
#include "pipeline/runtime/settings.hpp"

namespace tidemark {

// Where results and side records go.
struct UpstreamOptions {
  std::string results;  // A URL, or `-`.
  std::string side;     // Likewise, or a file.
  CollectorFlags results_collector{"--upstream"};
  CollectorFlags side_collector{"--side-output"};
  bool uses_line_protocol = false;
  bool requires_collector = false;
};

// `options` and `pipeline` must outlive `flags`.
void add_upstream_flags(FlagSet& flags, UpstreamOptions& options, PipelineSettings& pipeline);
// After `finish_engine_options`. Throws UsageError.
void finish_upstream_options(UpstreamOptions& options, const EngineOptions& engine,
                             PipelineSettings& pipeline);

struct Destinations {
  std::unique_ptr<Destination> results;
  std::unique_ptr<Destination> side;
};

Destinations open_destinations(const UpstreamOptions& options);

}  // namespace tidemark
