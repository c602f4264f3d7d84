#pragma once

#include "pipeline/bytes.hpp"
#include "pipeline/log/output_format.hpp"
#include "pipeline/query/lookup_table.hpp"

namespace tidemark {

struct PipelineSettings {
  Rules rules;
  std::shared_ptr<const LookupTable> lookup;  // Null for none.
  bool keep_saved_source = false;
  OutputFormat format{};

  std::uint64_t max_disk_bytes = 4 * GiB;
  std::uint64_t in_flight_bytes = 64 * MiB;  // Decoded, and not yet applied by every shard.
  std::uint64_t largest_post_bytes = 512 * KiB;
  Duration linger = 50ms;
  Duration fsync_interval = 0ms;  // Zero syncs before each reply.
  Duration checkpoint_interval = 5min;
};

}  // namespace tidemark
