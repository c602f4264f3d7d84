#include "agent/live/agent_options.hpp"

#include <fmt/format.h>

#include "agent/flags/effective_config.hpp"
#include "agent/flags/values.hpp"
#include "agent/host.hpp"
#include "agent/live/check_files.hpp"
#include "agent/live/memory_plan.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t unlimited_bytes = std::uint64_t{1} << 50;
// For files, listeners and the loops, which must not run short however many clients come.
constexpr std::uint64_t reserved_descriptors = 128;
constexpr std::uint64_t descriptors_per_loop = 4;

constexpr const char* footer = R"(Other commands, each with its own --help:
  tidemark status           Show what a running agent is doing, or one device
  tidemark replay FILE...   Run the same engine over files
  tidemark inspect FILE...  Show how files are read, and their disorder
  tidemark reconcile        Check results against an exact count
  tidemark simulate         Send a simulated fleet to an agent
  tidemark state            List, verify or export a state folder

Durations: 500ms, 10s, 5m, 1h, 7d, 0. Sizes: 512KiB, 64MiB, 4GiB.)";

struct Given {
  std::uint64_t max_memory_bytes = std::min<std::uint64_t>(GiB, usable_memory_bytes() / 2);
  std::optional<std::uint64_t> max_body_bytes;
};

void add_listener_flags(FlagSet& flags, AgentOptions& options, Given& given) {
  flags.group("Listeners");
  const auto add = [&](const char* flag, const char* address, const char* help,
                       std::optional<Address>& value) {
    flags.add(flag, "HOST:PORT|off", address, help, [&value](const std::string& text) {
      value = text == "off" ? std::nullopt : std::optional(Address::parse(text));
    });
  };
  add("--http", "127.0.0.1:8470", "POST /v1/events", options.http);
  add("--tcp", "127.0.0.1:8471", "JSON lines", options.tcp);
  add("--admin", "127.0.0.1:8472", "The page, /status, /metrics and the probes", options.admin);
  flags.add(
      "--max-body", "SIZE", "",
      "Of a request or TCP line, decompressed [16MiB, at most 1/32 of --max-memory]",
      [&](const std::string& text) { given.max_body_bytes = parse_size(text, 64, 512 * MiB); });
  flags.add("--read-timeout", "DURATION", "15s", "How long each KiB of a request may take",
            [&](const std::string& text) { options.read_timeout = parse_duration(text, 100ms); });
}

void add_pipeline_flags(FlagSet& flags, AgentOptions& options, Given& given) {
  PipelineSettings& pipeline = options.pipeline;
  flags.group("Durability");
  add_state_folder_flag(flags, options.state_folder);
  flags.add("--fsync", "always|DURATION", "always",
            "With a duration, a power cut may lose that much", [&](const std::string& text) {
              pipeline.fsync_interval = text == "always" ? 0ms : parse_duration(text);
            });
  flags.add("--checkpoint-interval", "DURATION", describe(pipeline.checkpoint_interval),
            "Sooner when the journal grows", [&](const std::string& text) {
              pipeline.checkpoint_interval = parse_duration(text, 1ms);
            });

  flags.group("Resources");
  flags.add("--max-memory", "SIZE", "",
            "Of the whole process [1GiB, at most half the host or cgroup]",
            [&](const std::string& text) {
              given.max_memory_bytes = parse_size(text, MemoryPlan::least_bytes, unlimited_bytes);
            });
  flags.add("--max-disk", "SIZE", describe_bytes(pipeline.max_disk_bytes),
            "Of the state folder and a side-output file", [&](const std::string& text) {
              pipeline.max_disk_bytes = parse_size(text, MiB, unlimited_bytes);
            });
}

void add_all_flags(FlagSet& flags, AgentOptions& options, EngineOptions& engine, Given& given) {
  add_listener_flags(flags, options, given);
  add_security_flags(flags, options.security);
  add_mqtt_flags(flags, options.mqtt);
  add_engine_flags(flags, engine);
  add_upstream_flags(flags, options.upstream, options.pipeline);
  add_pipeline_flags(flags, options, given);
}

void share_out_memory(AgentOptions& options, const Given& given) {
  const auto total = std::max(given.max_memory_bytes, MemoryPlan::least_bytes);
  const auto body = given.max_body_bytes.value_or(MemoryPlan::default_body_bytes(total));
  PipelineSettings& pipeline = options.pipeline;
  for (const auto& [flag, bytes] :
       {std::pair{"--max-body", body}, {"--upstream-batch", pipeline.largest_post_bytes}}) {
    if (bytes <= MemoryPlan::largest_body_bytes(total)) continue;
    throw UsageError(fmt::format("{} {} needs more than --max-memory {}, which allows {}", flag,
                                 describe_bytes(bytes), describe_bytes(total),
                                 describe_bytes(MemoryPlan::largest_body_bytes(total))));
  }
  // They use under three quarters of the CPU, and each one more means smaller batches.
  options.front_ends = std::max(1U, usable_cores() * 3 / 4);
  const MemoryPlan plan(total, body, pipeline.largest_post_bytes,
                        options.front_ends + pipeline.rules.shards, options.security.uses_tls(),
                        options.mqtt.is_on);
  options.security.largest_token_file_bytes = MemoryPlan::largest_token_file_bytes(total);
  options.reading.max_body_bytes = body;
  options.max_memory_bytes = total;
  options.buffer_bytes = plan.buffers;
  options.decoding_bytes = plan.decoding;
  const auto descriptors = raise_descriptor_limit();
  const auto reserved =
      std::min(descriptors / 2, reserved_descriptors + descriptors_per_loop * options.front_ends);
  options.most_connections = std::min(plan.connections, descriptors - reserved);
  pipeline.in_flight_bytes = plan.in_flight;
  pipeline.rules.state_bytes = plan.state;
}

void check(const FlagSet& flags, const AgentOptions& options, const Given& given) {
  check_files(options);
  const Rules& rules = options.pipeline.rules;
  const WorkedOutDefaults worked_out{
      {"max-body", describe_bytes(options.reading.max_body_bytes)},
      {"max-memory", describe_bytes(std::max(given.max_memory_bytes, MemoryPlan::least_bytes))},
      {"shards", std::to_string(rules.shards)},
      {"source", rules.source + ", unless the state folder has another"},
      {"state-dir", options.state_folder}};
  fmt::print("{}", effective_config(flags, rules.queries, worked_out));
}

}  // namespace

void add_state_folder_flag(FlagSet& flags, std::filesystem::path& folder) {
  folder = default_state_folder();
  flags.add("--state-dir", "FOLDER", "",
            "Holds all that must survive [$STATE_DIRECTORY, else $XDG_STATE_HOME/tidemark]",
            [&](const std::string& text) { folder = text; });
}

void require_state_folder(const std::filesystem::path& folder) {
  if (folder.empty())
    throw UsageError("--state-dir needs a folder, and the environment names none");
}

std::vector<std::string> agent_keys() {
  AgentOptions options;
  EngineOptions engine;
  Given given;
  FlagSet flags("", "");
  add_all_flags(flags, options, engine, given);
  return flags.keys();
}

std::optional<AgentOptions> parse_agent_options(const Arguments& arguments) {
  AgentOptions options;
  EngineOptions engine;
  Given given;
  FlagSet flags("tidemark",
                "Aggregates telemetry in event-time windows, with a watermark for each device.",
                footer);
  bool only_checks = false;
  flags.add_mode("--check", "Check the flags and their files, print the configuration, and exit",
                 only_checks);
  add_all_flags(flags, options, engine, given);
  if (!flags.parse(arguments)) return std::nullopt;

  finish_engine_options(engine);
  require_state_folder(options.state_folder);
  check_tls_flags(options.security.tls);
  check_exposure("--http", options.http, options.security);
  check_exposure("--tcp", options.tcp, options.security);
  check_exposure("--admin", options.admin, options.security);
  finish_mqtt_options(options.mqtt, engine.rules.source);
  finish_upstream_options(options.upstream, engine, options.pipeline);

  options.reading = engine.reading;
  options.lookup_path = engine.lookup_path;
  PipelineSettings& pipeline = options.pipeline;
  pipeline.rules = engine.rules;
  pipeline.keep_saved_source = !engine.source_is_given;
  pipeline.lookup = engine.lookup;
  share_out_memory(options, given);
  if (!only_checks) return options;
  check(flags, options, given);
  return std::nullopt;
}

}  // namespace tidemark
