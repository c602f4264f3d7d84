#pragma once

#include "agent/admin/process_usage.hpp"
#include "pipeline/events/judge.hpp"
#include "pipeline/runtime/pipeline.hpp"

namespace tidemark {

// The agent's counters and gauges at one moment.
struct Snapshot : PipelineStatus {
  std::string_view version;
  const Rules& rules;
  const TimeLimits& time_limits;
  Time now;
  Time started_at;
  Duration uptime;
  const RequestCounts& requests;
  std::uint64_t connections;
  std::uint64_t most_connections;
  std::uint64_t max_memory_bytes;
  std::optional<std::string> mqtt_trouble;  // Nothing without MQTT.
  ProcessUsage process;
};

std::string status_json(const Snapshot& of);
// In Prometheus' text format.
std::string metrics_text(const Snapshot& of);

}  // namespace tidemark
