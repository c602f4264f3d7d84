#include "pipeline/runtime/pipeline.hpp"

#include <spdlog/spdlog.h>

#include <random>

#include "pipeline/log/recovery.hpp"
#include "pipeline/runtime/limited_log.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

constexpr Duration last_delivery_time = 3s;
constexpr Duration room_poll = 200ms;
constexpr Duration notable_recovery = 1s;
constexpr std::size_t most_damage_reports_kept = 100;

// While a table is replaced there are the old one, the new one, and the stored form.
constexpr std::uint64_t tables_held = 3;
// Parts of the memory for state.
constexpr std::uint64_t least_lookup_divisor = 48;
constexpr std::uint64_t largest_lookup_divisor = 5;

struct StoppedWhileRecovering : std::exception {};

}  // namespace

Pipeline::Pipeline(PipelineSettings settings, Folder& folder,
                   const PerStream<Destination*>& destinations)
    : first_lookup_(std::move(settings.lookup)),
      settings_(std::move(settings)),
      destinations_(destinations),
      store_(folder, Access::exclusive, settings_.max_disk_bytes,
             [this](const Damage& damage) { report(damage); }),
      inlet_(settings_.in_flight_bytes),
      sequencer_(store_),
      writer_(store_, settings_.largest_post_bytes,
              {.post_stored = std::bind_front(&Pipeline::note_post, this),
               .checkpoint_ended = std::bind_front(&Pipeline::note_checkpoint, this)}),
      writer_thread_(writer_, settings_.linger) {
  if (first_lookup_) {
    // With room to grow by half.
    largest_lookup_bytes_ =
        std::clamp(first_lookup_->size_bytes() / 2 * 3, state_bytes_ / least_lookup_divisor,
                   state_bytes_ / largest_lookup_divisor);
    check_lookup_size(*first_lookup_, "raise --max-memory or --max-disk");
  }
  store_.count_against_budget([side = destinations[Stream::side]] { return side->disk_bytes(); });
  const HostTime now = HostTime::now();
  for (const Stream stream : all_streams) {
    const Outbox& outbox = store_.outbox(stream);
    const Time written = outbox.log().written_at(outbox.cursor().post.frames).value_or(now.wall);
    outbox_clocks_[stream].note(outbox.log().end().items, outbox.delivered_lines(),
                                now.uptime - std::max(0ms, now.wall - written));
  }
}

void Pipeline::start(Duration longest_wait) {
  const auto recovered = recovery_end_.get_future();
  for (const Stream stream : all_streams) {
    forwarders_[stream] =
        std::make_unique<ForwarderThread>(store_, stream, *destinations_[stream], settings_.format,
                                          [this, stream] { writer_thread_.ask_for_lines(stream); });
  }
  sequencer_thread_ = start_thread("sequencer", [this] { run_sequencer(); });
  if (recovered.wait_for(longest_wait) == std::future_status::timeout &&
      longest_wait >= notable_recovery)
    spdlog::info("still recovering; senders are told to try again until that is done");
}

void Pipeline::run_sequencer() {
  const auto wait_for_room = [this, warned = false]() mutable {
    if (signals_.stop) throw StoppedWhileRecovering();
    if (!std::exchange(warned, true))
      spdlog::warn(
          "recovery is waiting: {}. Bring the collector back, free space or raise --max-disk",
          describe(Hindrance::disk_full));
    std::this_thread::sleep_for(room_poll);
  };
  const Duration began = HostTime::now().uptime;
  Rules wanted = settings_.rules;
  wanted.renew_generations(std::random_device()());
  wanted.state_bytes = state_bytes_ - tables_held * largest_lookup_bytes_;
  Recovered recovered;
  try {
    recovered = recover(
        store_, sequencer_, writer_,
        {wanted, settings_.keep_saved_source, settings_.format, settings_.largest_post_bytes,
         HostTime::now, wait_for_room, std::move(first_lookup_)});
  } catch (const StoppedWhileRecovering&) {
    return;
  }
  for (const std::string& query : recovered.flushed_queries) {
    spdlog::info(
        "the query {} changed or is gone: its open windows were flushed, and its generation ends",
        printable(query));
  }

  if (const Duration took = HostTime::now().uptime - began; took >= notable_recovery)
    spdlog::info("recovered in {}", describe(std::chrono::round<std::chrono::seconds>(took)));

  for (const auto& worker : recovered.workers) worker->lane().reset_counters();
  source_ = recovered.rules.source;
  inlet_.recovered_deliveries = sequencer_.request_keys().deliveries();
  writer_thread_.start();
  shards_ = std::make_unique<ShardThreads>(
      std::move(recovered.workers),
      [this](ShardOutput output) { writer_thread_.push(std::move(output)); },
      [this] { inlet_.wake_sequencer(); });
  SequencerLoop loop(settings_, recovered.rules, store_, sequencer_, inlet_, *shards_, signals_);
  loop.begin(recovered.journal_is_unsaved);
  recovery_end_.set_value();
  loop.run();
  // From this thread, as a queue keeps order only for each producer.
  shards_->finish();
}

void Pipeline::check_lookup_size(const LookupTable& table, std::string_view remedy) const {
  if (table.size_bytes() <= largest_lookup_bytes_) return;
  throw std::invalid_argument(fmt::format(
      "the --lookup table takes {}, and there is room for {}; {}",
      describe_bytes(table.size_bytes()), describe_bytes(largest_lookup_bytes_), remedy));
}

void Pipeline::replace_lookup(std::shared_ptr<const LookupTable> table) {
  check_lookup_size(*table, "restart the agent to make more");
  const auto done = [devices = table->size()](Hindrance hindrance) {
    if (hindrance == Hindrance::none) spdlog::info("the lookup table now has {} devices", devices);
  };
  inlet_.submit({.waits_for_room = true, .done = done, .lookup = std::move(table)});
}

void Pipeline::stop() {
  if (!sequencer_thread_.joinable()) return;
  signals_.stop = true;
  inlet_.wake_sequencer();
  writer_thread_.stop_waiting_for_room();
  sequencer_thread_.join();

  writer_thread_.finish();
  const auto deadline = Steady::now() + last_delivery_time;
  for (auto& forwarder : forwarders_) forwarder->stop(deadline);
  limited_log().release_all();
}

void Pipeline::report(const Damage& damage) {
  const std::string line =
      damage.describe() + ". Check the disk; the agent goes on with what is left";
  const std::scoped_lock lock(damage_mutex_);
  if (damage_.size() < most_damage_reports_kept) {
    damage_.push_back(damage.describe());
    spdlog::error("{}", line);
  } else {
    limited_log().add("damage", LimitedLog::Level::error, line, Steady::now());
  }
}

void Pipeline::note_post(Stream stream, std::uint64_t bytes) {
  growth_.add(bytes, Steady::now());
  const Outbox& outbox = store_.outbox(stream);
  outbox_clocks_[stream].note(outbox.log().end().items, outbox.delivered_lines(),
                              HostTime::now().uptime);
  forwarders_[stream]->wake();
}

void Pipeline::note_checkpoint(bool committed) {
  auto checkpoints = checkpoints_.get();
  ++(committed ? checkpoints.written : checkpoints.failed);
  if (committed) checkpoints.last_at = HostTime::now().wall;
  if (std::exchange(checkpoints.last_failed, !committed) == committed) {
    if (committed) {
      limited_log().info("checkpoints", "checkpoints are written again");
    } else {
      limited_log().warn("checkpoints",
                         "the disk has no room for a checkpoint, so the journal cannot be trimmed. "
                         "Free some space");
    }
  }
  checkpoints_.set(checkpoints);
  signals_.checkpoint_failed = !committed;
  signals_.checkpoint_running = false;
  inlet_.wake_sequencer();
}

}  // namespace tidemark
