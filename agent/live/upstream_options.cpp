#include "agent/live/upstream_options.hpp"

#include <fmt/format.h>

#include "agent/flags/usage_error.hpp"
#include "agent/flags/values.hpp"
#include "pipeline/text.hpp"
#include "protocols/upstream/influx.hpp"
#include "protocols/upstream/ndjson.hpp"

namespace tidemark {
namespace {

// Credentials meant for one server must not go to another.
bool is_same_server(const std::string& left, const std::string& right) {
  if (!is_url(left) || !is_url(right)) return false;
  return Url::parse(left).origin == Url::parse(right).origin;
}

void check_line_protocol(const UpstreamOptions& options, const Rules& rules) {
  for (const Query& query : rules.queries) {
    const auto obstacle = obstacle_to_line_protocol(query);
    if (obstacle.empty()) continue;
    throw UsageError(fmt::format("--upstream-format influx cannot hold the query '{}', with {}",
                                 query.name, obstacle));
  }
  for (const std::string& destination : {options.results, options.side}) {
    if (!is_url(destination)) continue;
    for (const auto& [name, value] : Url::parse(destination).parameters()) {
      if (name == "precision" && !value.starts_with('n'))
        throw UsageError("--upstream-format influx sends nanoseconds; take precision= off the URL");
    }
  }
}

// A file stays in JSON, which `tidemark replay` can read.
std::unique_ptr<Destination> open_destination(const std::string& text, const CollectorFlags& flags,
                                              bool uses_line_protocol) {
  if (text != "-" && !is_url(text)) return make_file(text);
  CollectorOptions options = flags.options();
  options.takes_line_protocol = uses_line_protocol;
  auto opened = text == "-" ? make_standard_output() : make_collector(Url::parse(text), options);
  return uses_line_protocol ? in_line_protocol(std::move(opened)) : std::move(opened);
}

}  // namespace

void add_upstream_flags(FlagSet& flags, UpstreamOptions& options, PipelineSettings& pipeline) {
  flags.group("Results");
  flags.add("--upstream", "URL|-", "-", "The collector; - is standard output",
            [&](const std::string& text) {
              if (text != "-") Url::parse(text);
              options.results = text;
            });
  flags.add_switch("--require-upstream", "Do not start without a collector; the service gives this",
                   options.requires_collector);
  flags.add("--upstream-format", "ndjson|influx", "ndjson", "JSON lines, or line protocol",
            [&](const std::string& text) {
              if (text != "ndjson" && text != "influx")
                throw std::invalid_argument("'" + text + "' is not ndjson or influx");
              options.uses_line_protocol = text == "influx";
            });
  flags.add("--upstream-batch", "SIZE", describe_bytes(pipeline.largest_post_bytes),
            "The largest POST", [&](const std::string& text) {
              pipeline.largest_post_bytes = parse_size(text, 1, 64 * MiB);
            });
  flags.add("--upstream-linger", "DURATION", describe(pipeline.linger),
            "The longest wait to fill a POST",
            [&](const std::string& text) { pipeline.linger = parse_duration(text); });
  options.results_collector.add_to(flags);
  flags.group("A --side-output URL on another server");
  options.side_collector.add_to(flags);
}

void finish_upstream_options(UpstreamOptions& options, const EngineOptions& engine,
                             PipelineSettings& pipeline) {
  if (options.requires_collector && !is_url(options.results)) {
    throw UsageError(
        "--upstream names no collector, so results would be lost in the system log; put --upstream "
        "URL in TIDEMARK_FLAGS in /etc/default/tidemark, or upstream in the --config file, then "
        "run systemctl restart tidemark");
  }
  const bool side_is_separate = engine.rules.side_output == SideOutput::separate;
  options.results_collector.check(options.results);
  options.side_collector.check(side_is_separate ? engine.side_output : "");
  // Side records that an earlier run left waiting follow the results.
  options.side = side_is_separate ? engine.side_output : options.results;
  if (!options.side_collector.any_given() && is_same_server(options.side, options.results))
    options.side_collector = options.results_collector;
  if (options.uses_line_protocol) check_line_protocol(options, engine.rules);
  pipeline.format = ndjson_format();
}

Destinations open_destinations(const UpstreamOptions& options) {
  return {open_destination(options.results, options.results_collector, options.uses_line_protocol),
          open_destination(options.side, options.side_collector, options.uses_line_protocol)};
}

}  // namespace tidemark
