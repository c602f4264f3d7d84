#include "agent/live/upstream_options.hpp"

#include "agent/flags/values.hpp"
#include "pipeline/text.hpp"
#include "protocols/upstream/destinations.hpp"
#include "protocols/upstream/ndjson.hpp"

namespace tidemark {
namespace {

std::unique_ptr<Destination> open_destination(const std::string& text) {
  if (text == "-") return make_standard_output();
  return is_url(text) ? make_collector(Url::parse(text)) : make_file(text);
}

}  // namespace

void add_upstream_flags(FlagSet& flags, UpstreamOptions& options, PipelineSettings& pipeline) {
  flags.group("Results");
  flags.add("--upstream", "URL|-", "-", "The collector; - is standard output",
            [&](const std::string& text) {
              if (text != "-") Url::parse(text);
              options.results = text;
            });
  flags.add("--upstream-batch", "SIZE", describe_bytes(pipeline.largest_post_bytes),
            "The largest POST", [&](const std::string& text) {
              pipeline.largest_post_bytes = parse_size(text, 1, 64 * MiB);
            });
  flags.add("--upstream-linger", "DURATION", describe(pipeline.linger),
            "The longest wait to fill a POST",
            [&](const std::string& text) { pipeline.linger = parse_duration(text); });
}

void finish_upstream_options(UpstreamOptions& options, const EngineOptions& engine,
                             PipelineSettings& pipeline) {
  // Side records that an earlier run left waiting follow the results.
  options.side =
      engine.rules.side_output == SideOutput::separate ? engine.side_output : options.results;
  try {
    if (is_url(options.side)) Url::parse(options.side);
  } catch (const std::invalid_argument& error) {
    throw UsageError(std::string("--side-output: ") + error.what());
  }
  pipeline.format = ndjson_format();
}

Destinations open_destinations(const UpstreamOptions& options) {
  return {open_destination(options.results), open_destination(options.side)};
}

}  // namespace tidemark
