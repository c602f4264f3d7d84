#pragma once

#include <filesystem>
#include <optional>

#include "agent/commands.hpp"
#include "agent/live/mqtt_options.hpp"
#include "agent/live/security_options.hpp"
#include "agent/live/upstream_options.hpp"
#include "protocols/net/address.hpp"

namespace tidemark {

struct AgentOptions {
  ReadOptions reading;
  PipelineSettings pipeline;
  std::string lookup_path;
  SecurityOptions security;

  std::optional<Address> http;
  std::optional<Address> tcp;
  std::optional<Address> admin;
  Duration read_timeout{};
  std::uint32_t front_ends = 1;
  std::uint64_t max_memory_bytes = 0;
  std::uint64_t most_connections = 0;
  std::uint64_t buffer_bytes = 0;
  std::uint64_t decoding_bytes = 0;

  MqttOptions mqtt;
  UpstreamOptions upstream;
  std::filesystem::path state_folder;
};

// Nothing if only the help or --check was wanted. Throws UsageError.
std::optional<AgentOptions> parse_agent_options(const Arguments& arguments);

// Adds --state-dir. `folder` stays empty if it is not given and has no default.
void add_state_folder_flag(FlagSet& flags, std::filesystem::path& folder);
void require_state_folder(const std::filesystem::path& folder);

}  // namespace tidemark
