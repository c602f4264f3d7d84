#pragma once

#include "pipeline/hash.hpp"
#include "pipeline/query/query.hpp"

namespace tidemark {

enum class SideOutput : std::uint8_t { with_results, separate, drop };

// A field of records that some query needs.
struct Column {
  std::string name;
  bool is_label = false;  // A group or distinct field, which is therefore no reading.
};

// As good as random, yet the same in a recovery. Never 0, which stands for a replay.
inline std::uint32_t derive_generation(std::uint64_t from, std::uint64_t salt) {
  return static_cast<std::uint32_t>(hash_together(from, salt)) | 1U;
}

// Everything besides the log that output depends on. Checkpoints carry it, so that a journal is
// recovered under the rules that it was written with.
struct Rules {
  std::vector<Query> queries{Query{}};
  std::vector<std::uint32_t> generations;  // One for each query; none in a replay.
  std::string source;

  std::uint32_t shards = 1;
  Duration max_offline = std::chrono::days{7};
  Duration dedup = std::chrono::days{7};
  std::uint64_t state_bytes = std::uint64_t{1} << 50;
  SideOutput side_output = SideOutput::with_results;

  bool operator==(const Rules&) const = default;

  [[nodiscard]] std::uint32_t generation(std::size_t query) const {
    return generations.empty() ? 0 : generations[query];
  }
  void renew_generations(std::uint64_t seed);

  [[nodiscard]] std::vector<Column> columns() const;

  // The shards, and after them the combiner if there is a fleet query.
  [[nodiscard]] std::uint32_t lanes() const;

  // How `state_bytes` is shared out. Each query with windows has an equal part of that for them.
  [[nodiscard]] std::uint64_t window_bytes_per_query() const;
  [[nodiscard]] std::uint64_t id_bytes_per_shard() const { return state_bytes / 16 * 4 / shards; }
  [[nodiscard]] std::uint64_t request_key_bytes() const { return state_bytes / 16; }

  static void stored_fields(auto& rules, auto& archive) {
    archive(rules.queries, rules.generations, rules.source, rules.shards, rules.max_offline,
            rules.dedup, rules.state_bytes, rules.side_output);
  }
};

}  // namespace tidemark
