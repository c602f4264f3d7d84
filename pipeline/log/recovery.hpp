#pragma once

#include <set>

#include "pipeline/log/sequencer.hpp"
#include "pipeline/log/shard_worker.hpp"
#include "pipeline/log/store_writer.hpp"

namespace tidemark {

struct RecoveryOptions {
  Rules wanted;                    // Its generations are used only where state starts afresh.
  bool keep_saved_source = false;  // The source is merely the host's name of today.
  OutputFormat format{};
  std::size_t largest_post_bytes = 0;
  std::function<HostTime()> now;
  // Called while the disk is too full to go on. It may throw to give up.
  std::function<void()> wait_for_room;
  std::shared_ptr<const LookupTable> lookup;
};

struct Recovered {
  Rules rules;
  ShardWorkers workers;
  bool journal_is_unsaved = false;  // It has entries since the last checkpoint.
  std::set<std::string> flushed_queries;

  // Runs every shard in turn on the calling thread.
  void process(const ShardInput& input, const Emit& emit) const;
};

// Loads the last checkpoint and runs the journal under the rules that it was written with. Emits
// the results that no outbox holds, and writes nothing itself.
Recovered restore(Store& store, Sequencer& sequencer, const RecoveryOptions& options,
                  const Emit& emit);

// Restores, and only then takes up the wanted rules, through a new checkpoint.
Recovered recover(Store& store, Sequencer& sequencer, StoreWriter& writer,
                  const RecoveryOptions& options);

}  // namespace tidemark
