#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "pipeline/storage/checkpoint.hpp"
#include "pipeline/storage/journal.hpp"
#include "pipeline/windows/part_writer.hpp"

// What passes from the sequencer to the shards, and from the shards to the store.
namespace tidemark {

// The point in the log at which every shard saves its state.
struct CheckpointMarker {
  CheckpointHead head;
  std::vector<std::string> request_keys;
  std::shared_ptr<const LookupTable> lookup;
};

struct EndOfInput {};

using ShardInput = std::variant<JournalEntry, std::shared_ptr<const CheckpointMarker>, EndOfInput>;

struct ResultLines {
  Stream stream = Stream::results;
  std::uint32_t shard = 0;
  std::string lines;
  std::uint32_t count = 0;
  Progress through;
};

struct SavedState {
  std::shared_ptr<const CheckpointMarker> marker;
  std::optional<StatePart> part;  // Nothing once the shard has saved all.
};

using ShardOutput = std::variant<ResultLines, SavedState>;
using Emit = std::function<void(ShardOutput)>;

}  // namespace tidemark
