#pragma once

#include <functional>

#include "agent/flags/engine_flags.hpp"
#include "pipeline/runtime/shard_threads.hpp"
#include "protocols/net/read_buffer.hpp"

namespace tidemark {

// Runs the engine over streams of JSON, on the clock that their `received_at` fields give.
class Replayer {
 public:
  // Fills the space and returns how much it filled: 0 at the end.
  using Read = std::function<std::size_t(std::span<char>)>;
  // Called from the shards' threads, one at a time.
  using Write = std::function<void(Stream, std::string_view lines)>;

  Replayer(const EngineOptions& options, Write write);

  Receipt replay(const Read& read);
  // The end of the input closes every window.
  ShardStats finish();

 private:
  void dispatch(Receipt& receipt);
  Time advance_clock(Time received_at);

  const ReadOptions reading_;
  const Time present_;
  const Write write_;
  std::mutex write_mutex_;
  JsonReader reader_{reading_};
  BatchBuilder builder_;
  Clock clock_;
  Credits in_flight_{2 * MiB};
  ShardThreads shards_;
};

}  // namespace tidemark
