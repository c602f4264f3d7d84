#include "pipeline/runtime/pipeline.hpp"

// What operators and the watchdog ask of the pipeline, from threads of their own.
namespace tidemark {

std::optional<Sightings> Pipeline::ask(
    std::function<Sightings(Lookout&, const Clock& now)> question) {
  if (inlet_.lasting_hindrance == Hindrance::recovering) return std::nullopt;
  const HostTime now = HostTime::now();
  return shards_->ask([question = std::move(question),
                       clock = Clock{now.wall, sequencer_.elapsed(now)}](Lookout& lookout) {
    return question(lookout, clock);
  });
}

bool Pipeline::is_making_progress(Duration patience) {
  if (inlet_.lasting_hindrance == Hindrance::recovering) return true;
  // Each must be asked every time, as each looks back to the last.
  const bool sequencer_is_stuck = signals_.pulse.is_stuck(patience, inlet_.waiting_senders() > 0);
  const bool writer_is_stuck = writer_thread_.is_stuck(patience);
  const bool shard_is_stuck = shards_->is_stuck(patience);
  const bool shards_are_held = writer_thread_.has_lacked_room();
  return !sequencer_is_stuck && !writer_is_stuck && (!shard_is_stuck || shards_are_held);
}

PipelineStatus Pipeline::status() {
  PipelineStatus status{.hindrance = inlet_.lasting_hindrance, .source = settings_.rules.source};
  if (status.hindrance != Hindrance::recovering) {
    status.source = source_;
    status.shards = shards_->stats();
  }
  const std::vector<Query>& queries = settings_.rules.queries;
  status.shards.queries.resize(queries.size());
  for (std::size_t place = 0; place < queries.size(); ++place) {
    // The clock moves it, but the combiner works that out only when a pane depends on it.
    Time& watermark = status.shards.queries[place].fleet_watermark;
    if (watermark != long_ago)
      watermark = std::max(watermark, HostTime::now().wall - queries[place].max_lag);
  }
  for (const Stream stream : all_streams) {
    const Outbox& outbox = store_.outbox(stream);
    status.streams[stream] = {
        forwarders_[stream]->health(),
        destinations_[stream]->name(),
        outbox.waiting_lines() + writer_thread_.waiting_lines(stream),
        store_.parked(stream).count(),
        outbox.log().size_bytes(),
        outbox_clocks_[stream].age_after(outbox.delivered_lines(), HostTime::now().uptime)};
  }
  status.state_limit_bytes = state_bytes_;
  status.in_flight_bytes = inlet_.in_flight_bytes();
  status.checkpoints = checkpoints_.get();
  status.checkpoint_bytes = store_.checkpoint_bytes;
  status.journal_bytes = store_.journal().log().size_bytes();
  status.damage_reports = store_.damage_reports();
  status.disk_limit_bytes = store_.max_disk_bytes();
  const double bytes_per_hour = growth_.bytes_per_hour(Steady::now());
  status.disk_used_bytes = store_.used_bytes();
  status.disk_room_bytes = store_.room_for_uploads();
  if (bytes_per_hour > 0)
    status.hours_of_room = static_cast<double>(status.disk_room_bytes) / bytes_per_hour;
  const Duration dropped_through =
      std::max(status.shards.ids_dropped_through, signals_.keys_dropped_through.load());
  status.dedup_horizon =
      std::clamp(signals_.elapsed.load() - dropped_through, 0ms, settings_.rules.dedup);
  const std::scoped_lock lock(damage_mutex_);
  status.damage = damage_;
  return status;
}

}  // namespace tidemark
