#include "pipeline/log/recovery.hpp"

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
                                     {{store.progress(Stream::results, rules.lanes()),
                                       store.progress(Stream::side, rules.lanes())}});
  sequencer.restore(rules, head.clock);
  read_checkpoint_parts(store.folder(), [&](PartKind kind, std::string_view part) {
    if (kind == PartKind::request_keys) {
      sequencer.load_request_keys(part);
    } else if (kind == PartKind::lookup) {
      sequencer.lookup = LookupTable::load(part);
    } else {
      for (const auto& worker : state.workers) worker->lane().load(part);
    }
  });
  for (const auto& worker : state.workers) {
    worker->lane().use_lookup(sequencer.lookup);
    worker->lane().finish_loading(head.clock, incomplete);
  }
  state.journal_is_unsaved = false;
}

// Those of the running queries that the wanted rules change or lack.
std::vector<std::string> changed_queries(const Rules& running, const Rules& wanted) {
  std::vector<std::string> names;
  for (const Query& query : running.queries) {
    const bool goes_on =
        wanted.source == running.source && std::ranges::count(wanted.queries, query) > 0;
    if (!goes_on) names.push_back(query.name);
  }
  return names;
}

void keep_generations(const Recovered& state, Rules& wanted) {
  const std::vector<Query>& running = state.rules.queries;
  for (std::size_t place = 0; place < wanted.generations.size(); ++place) {
    const auto same = std::ranges::find(running, wanted.queries[place]);
    if (same == running.end() || state.flushed_queries.contains(same->name)) continue;
    wanted.generations[place] = state.rules.generation(same - running.begin());
  }
}

}  // namespace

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
  if (state_lost) head.rules.renew_generations(options.wanted.generation(0));
  Recovered state;
  load_checkpoint(store, sequencer, options, head, state_lost, state);
  const auto apply = [&](JournalEntry entry) {
    sequencer.replayed(entry);
    state.journal_is_unsaved = true;
    // Even if the flags have since gone back: the windows are gone, so the generation must change.
    state.flushed_queries.insert(entry.flushed_queries.begin(), entry.flushed_queries.end());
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
  writer.expect_lanes(head.rules.lanes());
  Recovered state = restore(store, sequencer, options, emit);
  sequencer.resume_at(options.now());

  const auto log = [&](JournalEntry entry) {
    while (!sequencer.append(entry, options.now())) options.wait_for_room();
    sequencer.sync();
    state.journal_is_unsaved = true;
    state.process(std::move(entry), emit);
  };

  Rules wanted = options.wanted;
  if (options.keep_saved_source) wanted.source = state.rules.source;
  if (auto changed = changed_queries(state.rules, wanted); !changed.empty()) {
    state.flushed_queries.insert(changed.begin(), changed.end());
    log({.kind = JournalEntry::Kind::flush, .flushed_queries = std::move(changed)});
  }
  keep_generations(state, wanted);
  // After damage, a new checkpoint keeps it from being met again at each start.
  if (wanted != state.rules || !store.checkpoint_head() || store.damage_reports() > 0) {
    const auto marker = sequencer.begin_checkpoint(wanted);
    const auto committed = writer.checkpoints_committed();
    for (state.process(marker, emit); writer.checkpoints_committed() == committed;
         state.process(marker, emit)) {
      options.wait_for_room();
    }
    writer.expect_lanes(wanted.lanes());
    load_checkpoint(store, sequencer, options, marker->head, false, state);
  }

  const auto& lookup = options.lookup;
  if (lookup && sequencer.lookup ? *lookup != *sequencer.lookup : lookup != sequencer.lookup) {
    log({.kind = JournalEntry::Kind::lookup, .lookup = lookup});
  }
  return state;
}

}  // namespace tidemark
