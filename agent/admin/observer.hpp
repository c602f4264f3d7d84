#pragma once

#include "agent/admin/sightings_json.hpp"
#include "agent/live/agent_options.hpp"
#include "pipeline/runtime/pipeline.hpp"
#include "protocols/http/message.hpp"
#include "protocols/mqtt/subscriber.hpp"

namespace tidemark {

struct Snapshot;

// Says what the agent is doing, as docs/metrics.md describes. One thread owns it.
class Observer {
 public:
  // Each must outlive it.
  Observer(const AgentOptions& options, Pipeline& pipeline,
           const std::optional<mqtt::Subscriber>& subscriber, const Credits& connections);

  // These two never wait for another thread.
  std::string status();
  std::string metrics();

  // These ask the shards, and wait a second at most.
  Response device(std::string_view id);
  Response activity(std::string_view watched_device, Time since);
  Response search(std::string_view part);

 private:
  Snapshot take_snapshot();

  const AgentOptions& options_;
  Pipeline& pipeline_;
  const std::optional<mqtt::Subscriber>& subscriber_;
  const Credits& connections_;
  const SightingsJson json_;
  const HostTime started_ = HostTime::now();
};

}  // namespace tidemark
