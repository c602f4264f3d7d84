#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/query/query.hpp"

namespace tidemark {

enum class SideOutput : std::uint8_t { with_results, separate, drop };

// Everything besides the log that output depends on. Checkpoints carry it, so that a journal is
// recovered under the rules that it was written with.
struct Rules {
  std::vector<Query> queries{Query{}};
  std::string source;
  std::uint32_t generation = 0;
  std::uint32_t shards = 1;
  Duration max_offline = std::chrono::days{7};
  Duration dedup = std::chrono::days{7};
  std::uint64_t state_bytes = std::uint64_t{1} << 50;
  SideOutput side_output = SideOutput::with_results;

  bool operator==(const Rules&) const = default;

  // How `state_bytes` is shared out.
  [[nodiscard]] std::uint64_t window_bytes_per_shard() const {
    return state_bytes / 16 * 11 / shards;
  }
  [[nodiscard]] std::uint64_t id_bytes_per_shard() const { return state_bytes / 16 * 4 / shards; }
  [[nodiscard]] std::uint64_t request_key_bytes() const { return state_bytes / 16; }

  static void stored_fields(auto& rules, auto& archive) {
    auto& query = rules.queries.front();
    archive(query.name, query.window, query.timezone, query.aggregates, query.max_delay,
            query.max_lateness, query.pauses_to_catch_up, query.idle);
    archive(rules.source, rules.generation, rules.shards, rules.max_offline, rules.dedup,
            rules.state_bytes, rules.side_output);
  }
};

}  // namespace tidemark
