#include "pipeline/runtime/sequencer_loop.hpp"

#include "pipeline/runtime/limited_log.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

// Each tick costs a sync, so timers that are close together share one.
constexpr Duration tick_spacing = 100ms;
// A sync costs as much as reading a thousand records. When several senders shared the last one,
// the next waits this long at most for as many to come. A lone sender never waits.
constexpr Duration longest_gathering = 2ms;
// Waking a thread costs as much as counting a thousand readings. Under load the shards sleep this
// long, unless so much is in flight.
constexpr Duration shard_rest = 10ms;
constexpr std::uint64_t worth_waking_bytes = 256 * KiB;
constexpr Duration full_poll = 200ms;
constexpr Duration checkpoint_retry = 2s;
constexpr Duration longest_sleep = 1s;
constexpr std::uint64_t largest_unsynced_bytes = 4 * MiB;
// Bounds the time that recovery takes.
constexpr std::uint64_t largest_journal_bytes = 256 * MiB;
constexpr std::uint64_t journal_share_divisor = 4;
constexpr std::uint64_t room_to_resume_divisor = 64;
// Memory counts as short until nothing has had to give way for this long.
constexpr Duration memory_calm = 1min;

std::string_view remedy_for(Hindrance hindrance) {
  return hindrance == Hindrance::clock_unset ? "Set it, or let it reach a time server"
                                             : "If results are waiting, bring the collector back; "
                                               "else free space or raise --max-disk";
}

}  // namespace

SequencerLoop::SequencerLoop(const PipelineSettings& settings, Rules rules, Store& store,
                             Sequencer& sequencer, Inlet& inlet, ShardThreads& shards,
                             SequencerSignals& signals)
    : settings_(settings),
      rules_(std::move(rules)),
      store_(store),
      sequencer_(sequencer),
      inlet_(inlet),
      shards_(shards),
      signals_(signals) {}

void SequencerLoop::begin(bool journal_is_unsaved) {
  now_ = HostTime::now();
  if (journal_is_unsaved) checkpoint_at_ = now_.uptime + settings_.checkpoint_interval;
  reserve_for_checkpoint(shards_.stats());
  if (settings_.fsync_interval == 0ms) store_.journal().log().bypass_cache();
  full_ = true;  // Until there proves to be room.
  update_hindrance();
}

void SequencerLoop::run() {
  while (!signals_.stop) {
    signals_.pulse.beat();
    now_ = HostTime::now();
    // In this order, so that the timers are those after the last entry.
    const bool caught_up = shards_.caught_up();
    const ShardStats stats = shards_.stats();
    reserve_for_checkpoint(stats);
    signals_.elapsed = sequencer_.elapsed(now_);
    signals_.keys_dropped_through = sequencer_.request_keys().dropped_through();

    log_memory_pressure(stats.of_all_queries());
    limited_log().release(Steady::time_point{now_.uptime});

    update_hindrance();
    journal_submissions();
    if (stats.next_timer <= sequencer_.elapsed(now_) && now_.uptime >= next_tick_at_) {
      next_tick_at_ = now_.uptime + tick_spacing;
      if (caught_up && unacknowledged_.empty()) tick();
    }
    commit();
    wake_shards();
    if (checkpoint_is_due()) begin_checkpoint();
    if (const auto senders = std::exchange(senders_at_work_, 0); senders > 1) {
      inlet_.gather(senders, Steady::now() + longest_gathering);
    }
    signals_.pulse.rest();
    inlet_.wait_until(next_deadline(stats.next_timer));
  }
  signals_.pulse.beat();
  finish();
  signals_.pulse.rest();
}

void SequencerLoop::reserve_for_checkpoint(const ShardStats& stats) {
  store_.reserve_for_checkpoint(stats.state_bytes + sequencer_.request_keys().size_bytes() +
                                (sequencer_.lookup ? sequencer_.lookup->size_bytes() : 0));
}

void SequencerLoop::journal_submissions() {
  while (!waiting_for_room_.empty() && journal(waiting_for_room_.front()))
    waiting_for_room_.pop_front();
  while (auto submission = inlet_.pop()) {
    signals_.pulse.beat();
    if (journal(*submission)) continue;
    if (submission->waits_for_room) {
      waiting_for_room_.push_back(std::move(*submission));
    } else {
      submission->done(inlet_.lasting_hindrance);
    }
  }
}

bool SequencerLoop::journal(Submission& submission) {
  if (inlet_.lasting_hindrance != Hindrance::none) return false;
  JournalEntry entry{
      .kind = submission.lookup ? JournalEntry::Kind::lookup : JournalEntry::Kind::uploads,
      .batch = std::move(submission.batch),
      .lookup = submission.lookup};
  if (!sequencer_.append(entry, now_)) {
    submission.batch = std::move(entry.batch);
    full_ = true;
    full_until_ = now_.uptime + full_poll;
    update_hindrance();
    return false;
  }
  senders_at_work_ += submission.senders;
  unacknowledged_.push_back(std::move(submission.done));
  unsynced_.push_back({std::move(entry), std::move(submission.credit)});
  return true;
}

void SequencerLoop::tick() {
  JournalEntry entry;
  if (now_.wall_is_set() && sequencer_.append(entry, now_))
    unsynced_.push_back({std::move(entry), {}});
}

void SequencerLoop::commit() {
  if (unsynced_.empty()) return;
  sync_at_ = std::min(sync_at_, now_.uptime + settings_.fsync_interval);
  checkpoint_at_ = std::min(checkpoint_at_, now_.uptime + settings_.checkpoint_interval);
  // Unsynced batches wait in memory, so a long --fsync gives way when they pile up.
  const bool sync_now =
      now_.uptime >= sync_at_ ||
      inlet_.in_flight_bytes() > std::min(largest_unsynced_bytes, settings_.in_flight_bytes / 2);
  if (sync_now) sync();
  senders_at_work_ = sync_now ? senders_at_work_ + inlet_.waiting_senders() : 0;
  for (const auto& done : std::exchange(unacknowledged_, {})) done(Hindrance::none);
}

// Results may rest only on what is on disk.
void SequencerLoop::sync() {
  sequencer_.sync();
  for (auto& [entry, credit] : unsynced_) shards_.enqueue(std::move(entry), std::move(credit));
  if (!unsynced_.empty()) wake_shards_at_ = shards_woken_at_ + shard_rest;
  unsynced_.clear();
  sync_at_ = forever;
}

void SequencerLoop::wake_shards() {
  if (wake_shards_at_ == forever) return;
  if (now_.uptime < wake_shards_at_ && inlet_.in_flight_bytes() < worth_waking_bytes) return;
  shards_.wake();
  shards_woken_at_ = now_.uptime;
  wake_shards_at_ = forever;
}

bool SequencerLoop::checkpoint_is_due() const {
  if (signals_.checkpoint_running || now_.uptime < no_checkpoint_before_) return false;
  if (signals_.checkpoint_failed) return true;
  if (checkpoint_at_ == forever) return false;
  const auto journal_bytes = store_.journal().log().size_bytes();
  return now_.uptime >= checkpoint_at_ ||
         journal_bytes >
             std::min(largest_journal_bytes, store_.max_disk_bytes() / journal_share_divisor) ||
         (full_ && journal_bytes > store_.max_disk_bytes() / room_to_resume_divisor);
}

void SequencerLoop::begin_checkpoint() {
  sync();
  if (signals_.checkpoint_failed.exchange(false))
    no_checkpoint_before_ = now_.uptime + checkpoint_retry;
  signals_.checkpoint_running = true;
  checkpoint_at_ = forever;
  shards_.dispatch(sequencer_.begin_checkpoint(rules_));
}

void SequencerLoop::update_hindrance() {
  if (full_ && now_.uptime >= full_until_) {
    full_ = store_.room_for_uploads() < store_.max_disk_bytes() / room_to_resume_divisor;
    full_until_ = now_.uptime + full_poll;
  }
  Hindrance hindrance = full_ ? Hindrance::disk_full : Hindrance::none;
  if (!now_.wall_is_set()) hindrance = Hindrance::clock_unset;
  const Hindrance before = inlet_.lasting_hindrance.exchange(hindrance);
  if (hindrance == before) return;
  if (hindrance != Hindrance::none) {
    limited_log().warn("uploads", "refusing uploads for now: {}. {}", describe(hindrance),
                       remedy_for(hindrance));
  } else if (before != Hindrance::recovering) {
    limited_log().info("uploads", "accepting uploads again");
  }
}

void SequencerLoop::log_memory_pressure(const QueryStats& stats) {
  const std::uint64_t squeezes = stats.evictions + stats.readings[Fate::over_limit];
  if (std::exchange(squeezes_, squeezes) != squeezes) {
    if (std::exchange(squeezed_until_, now_.uptime + memory_calm) != forever) return;
    limited_log().warn("memory",
                       "memory for windows is short, for all devices or for one: windows close "
                       "early, or readings are set aside as over_limit. Raise --max-memory, or "
                       "keep fewer series with --fields");
  } else if (now_.uptime >= squeezed_until_) {
    squeezed_until_ = forever;
    limited_log().info("memory", "memory for windows suffices again");
  }
}

Steady::time_point SequencerLoop::next_deadline(Duration next_timer) const {
  const Duration timer_at = now_.uptime + (next_timer - sequencer_.elapsed(now_));
  Duration deadline = std::min(
      {now_.uptime + longest_sleep, sync_at_, wake_shards_at_, std::max(timer_at, next_tick_at_)});
  if (checkpoint_at_ > now_.uptime) deadline = std::min(deadline, checkpoint_at_);
  if (full_) deadline = std::min(deadline, full_until_);
  return Steady::time_point{deadline};
}

// A last checkpoint makes the next start quick. It closes no window.
void SequencerLoop::finish() {
  now_ = HostTime::now();
  journal_submissions();
  commit();
  sync();
  inlet_.lasting_hindrance = Hindrance::stopping;
  for (const Submission& submission : waiting_for_room_) submission.done(Hindrance::stopping);
  if (checkpoint_at_ != forever && !signals_.checkpoint_running) begin_checkpoint();
}

}  // namespace tidemark
