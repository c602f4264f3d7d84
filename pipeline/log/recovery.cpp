#include "pipeline/log/recovery.hpp"

#include <random>

namespace tidemark {
namespace {

CheckpointHead starting_point(Store& store, const RecoveryOptions& options) {
  return store.checkpoint_head().value_or(
      CheckpointHead{.rules = options.wanted, .journal = store.journal().log().begin()});
}

void load_checkpoint(Store& store, Sequencer& sequencer, const RecoveryOptions& options,
                     const CheckpointHead& head, bool incomplete, Recovered& state) {
  const Rules& rules = state.rules = head.rules;
  state.workers = make_shard_workers(rules, options.format, options.largest_post_bytes,
                                     {{store.progress(Stream::results, rules.shards),
                                       store.progress(Stream::side, rules.shards)}});
  sequencer.restore(rules, head.clock);
  read_checkpoint_parts(store.folder(), [&](PartKind kind, std::string_view part) {
    if (kind == PartKind::request_keys) {
      sequencer.load_request_keys(part);
    } else {
      for (const auto& worker : state.workers) worker->shard().load(part);
    }
  });
  for (const auto& worker : state.workers) worker->shard().finish_loading(head.clock, incomplete);
  state.journal_is_unsaved = false;
}

}  // namespace

std::uint32_t random_generation() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint32_t>(1)(random);
}

void Recovered::process(const ShardInput& input, const Emit& emit) const {
  for (const auto& worker : workers) {
    worker->process(input, emit);
    worker->flush(emit);
  }
}

Recovered restore(Store& store, Sequencer& sequencer, const RecoveryOptions& options,
                  const Emit& emit) {
  const bool state_lost = store.verify_checkpoint();
  CheckpointHead head = starting_point(store, options);
  if (state_lost) head.rules.generation = options.wanted.generation;
  Recovered state;
  load_checkpoint(store, sequencer, options, head, state_lost, state);
  const auto apply = [&](JournalEntry entry) {
    sequencer.replayed(entry);
    state.journal_is_unsaved = true;
    // Even if the flags have since gone back: the windows are gone, so the generation must change.
    if (entry.kind == JournalEntry::Kind::flush) state.query_changed = true;
    state.process(std::move(entry), emit);
  };
  store.journal().read(head.journal, apply, store.reporter());
  return state;
}

Recovered recover(Store& store, Sequencer& sequencer, StoreWriter& writer,
                  const RecoveryOptions& options) {
  const Emit emit = [&](const ShardOutput& output) {
    while (!writer.write(output)) options.wait_for_room();
  };
  const CheckpointHead head = starting_point(store, options);
  store.journal().log().trim_before(head.journal.frames);
  writer.expect_shards(head.rules.shards);
  Recovered state = restore(store, sequencer, options, emit);
  sequencer.resume_at(options.now());

  Rules wanted = options.wanted;
  if (options.keep_saved_source) wanted.source = state.rules.source;
  if (wanted.queries.front() != state.rules.queries.front() ||
      wanted.source != state.rules.source) {
    JournalEntry flush{.kind = JournalEntry::Kind::flush};
    while (!sequencer.append(flush, options.now())) options.wait_for_room();
    sequencer.sync();
    state.process(std::move(flush), emit);
    state.query_changed = true;
  }
  if (!state.query_changed) wanted.generation = state.rules.generation;
  // After damage, a new checkpoint keeps it from being met again at each start.
  if (wanted == state.rules && store.checkpoint_head() && store.damage_reports() == 0) return state;

  const auto marker = sequencer.begin_checkpoint(wanted);
  const auto committed = writer.checkpoints_committed();
  for (state.process(marker, emit); writer.checkpoints_committed() == committed;
       state.process(marker, emit)) {
    options.wait_for_room();
  }
  writer.expect_shards(wanted.shards);
  load_checkpoint(store, sequencer, options, marker->head, false, state);
  return state;
}

}  // namespace tidemark
