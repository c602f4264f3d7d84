#pragma once

#include "pipeline/observe/stats.hpp"
#include "pipeline/runtime/forwarder_thread.hpp"
#include "pipeline/runtime/inlet.hpp"

namespace tidemark {

struct PipelineStatus {
  struct Delivery : DeliveryHealth {
    std::string destination;
    std::uint64_t waiting = 0;
    std::uint64_t parked = 0;
    std::uint64_t bytes = 0;
    Duration age{};  // Of the oldest that waits.
  };
  struct Checkpoints {
    std::uint64_t written = 0;
    std::uint64_t failed = 0;
    Time last_at = long_ago;
    bool last_failed = false;
  };

  Hindrance hindrance = Hindrance::none;
  std::string source;
  ShardStats shards;
  PerStream<Delivery> streams{};
  std::uint64_t state_limit_bytes = 0;
  std::uint64_t in_flight_bytes = 0;
  std::uint64_t disk_used_bytes = 0;
  std::uint64_t disk_room_bytes = 0;
  std::uint64_t disk_limit_bytes = 0;
  // How long the room would last with the collector away. Nothing while no results are produced.
  std::optional<double> hours_of_room;
  // How far back duplicates are sure to be recognized.
  Duration dedup_horizon{};
  Checkpoints checkpoints;
  std::uint64_t checkpoint_bytes = 0;
  std::uint64_t journal_bytes = 0;
  std::uint64_t damage_reports = 0;
  std::vector<std::string> damage;  // The first of those.
};

}  // namespace tidemark
