#pragma once

#include <functional>

#include "agent/files/batch_reader.hpp"
#include "agent/flags/engine_flags.hpp"
#include "pipeline/runtime/shard_threads.hpp"

namespace tidemark {

// Runs the engine over streams of JSON.
class Replayer {
 public:
  // Called from the shards' threads, one at a time.
  using Write = std::function<void(Stream, std::string_view lines)>;

  Replayer(const EngineOptions& options, Write write);

  Receipt replay(const Read& read) { return reader_.read(read); }
  // The end of the input closes every window.
  ShardStats finish();

 private:
  void dispatch(Batch batch);

  BatchReader reader_;
  const Write write_;
  std::mutex write_mutex_;
  Credits in_flight_{2 * MiB};
  ShardThreads shards_;
};

}  // namespace tidemark
