#include "pipeline/engine/shard.hpp"

#include <bit>

namespace tidemark {

Shard::Shard(const Rules& rules, std::uint32_t index, ResultSink& sink,
             std::shared_ptr<PartialsExchange> exchange)
    : Lane(rules, index, sink),
      exchange_(std::move(exchange)),
      has_arrival_query_(std::ranges::any_of(rules.queries, &Query::by_arrival)),
      ids_(rules.dedup, rules.id_bytes_per_shard()) {
  for (std::uint32_t place = 0; place < rules.queries.size(); ++place) {
    const Query& query = rules.queries[place];
    const AnyQuery any{query.by_arrival, fates(place)};
    if (query.kind == WindowKind::none) {
      forwarding_queries_.push_back({any, {query, fields_}, place});
    } else if (query.by_device) {
      device_queries_.push_back({any, {query, fields_}, add_engine(place)});
    } else {
      const auto among_fleet = static_cast<std::uint32_t>(fleet_queries_.size());
      fleet_queries_.push_back({any, {query, among_fleet, fields_}});
    }
  }
}

void Shard::apply(const Clock& clock, const Batch& batch) {
  const Duration before = clock_.elapsed;
  lend_room_of_ids();
  const auto is_own = [&](const Run& run) { return owns(batch.hashed_text(run.device)); };
  for_each_visit(clock, batch, is_own, [&](const Visit& visit) {
    fields_.begin_run(batch, visit.runs.front());
    for (DeviceQuery& query : device_queries_) query.device = nullptr;
    UploadTimes accepted;
    for_each_run(visit, [&](std::span<const Event> events) {
      if (visit.runs.front().duplicate) return skip_repeated_run(events);
      accepted.merge(apply_run(events));
    });
    lookout_.end_run({fields_.device(), visit.events, accepted});
  });
  if (index_ == 0) receive_for_no_query(Fate::filtered, batch.unwanted_readings);
  if (exchange_) exchange_->put(index_, std::exchange(partials_, {}));
  if (ids_.sweep_falls_between(before, clock_.elapsed)) sweep_ids();
}

[[gnu::always_inline]] inline UploadTimes Shard::apply_run(std::span<const Event> events) {
  begin_run(events.size());
  UploadTimes times;
  SeenIds::OfDevice* ids = nullptr;
  std::uint64_t readings = 0;
  for (const Event& event : events) {
    fields_.follow(event);
    if (event.role != Event::Role::continues_record) {
      audience_ = {event.set_aside == Reason::none, has_arrival_query_};
    }
    if (event.set_aside != Reason::none) [[unlikely]]
      set_aside_as_judged(event);

    if (event.kind <= Event::Kind::filtered) [[likely]] {
      if (audience_.by_event_time) times.note(event.time);
      if (!event.is_reading()) continue;
      ++readings;
      hand_out(event);
    } else if (event.kind == Event::Kind::promise) {
      if (audience_.by_event_time && event.set_aside == Reason::none)
        times.promise = std::max(times.promise, event.time);
    } else if (event.kind == Event::Kind::id && (audience_.by_event_time || audience_.by_arrival)) {
      if (ids == nullptr)
        ids = &ids_.of(fields_.device(), std::ranges::count(events, Event::Kind::id, &Event::kind));
      check_id(event, *ids);
    }
  }
  stats_.received += readings;
  end_run(times);
  if (ids != nullptr) {
    if (ids_.over_budget()) sweep_ids();
    lend_room_of_ids();
  }
  return times;
}

void Shard::skip_repeated_run(std::span<const Event> events) {
  const auto readings = std::ranges::count_if(events, &Event::is_reading);
  stats_.duplicate_readings += readings;
  receive_for_no_query(Fate::duplicate,
                       readings + std::ranges::count(events, Event::Kind::invalid, &Event::kind));
}

void Shard::receive_for_no_query(Fate fate, std::uint64_t readings) {
  stats_.received += readings;
  for (QueryStats& query : stats_.queries) query.readings[fate] += readings;
}

[[gnu::always_inline]] inline void Shard::begin_run(std::size_t events) {
  for (DeviceQuery& query : device_queries_) {
    if (!query.engine.is_in_upload()) query.device = nullptr;
  }
  for (FleetQuery& query : fleet_queries_) query.builder.begin_run(events);
}

// A device's watermark follows all its records, whichever of them a query takes.
[[gnu::always_inline]] inline void Shard::end_run(const UploadTimes& times) {
  if (exchange_) partials_.runs.push_back({times, partials_.shares.size()});
  if (times.empty()) return;
  for (DeviceQuery& query : device_queries_) {
    if (query.device == nullptr && !query.by_arrival)
      query.device = query.engine.enter(fields_.device());
    if (query.device == nullptr) continue;
    if (!query.by_arrival) query.engine.hear(*query.device, times);
    query.device->heard_at = clock_.wall;
    query.device->newest = std::max(query.device->newest, times.newest);
  }
}

// A record that was set aside for its time has counted only by arrival, so it is remembered apart.
void Shard::check_id(const Event& id, SeenIds::OfDevice& ids) {
  const auto fingerprint = std::bit_cast<std::uint64_t>(id.value);
  const Time sent = id.stamped ? never : id.time;
  const SeenIds::Seen seen{SeenIds::Seen::seconds(sent.time_since_epoch()),
                           SeenIds::Seen::seconds(clock_.elapsed)};
  if (audience_.by_event_time) {
    audience_.by_event_time = ids_.remember(ids, fingerprint, seen);
    audience_.by_arrival =
        audience_.by_arrival && audience_.by_event_time && !ids_.has_seen(ids, ~fingerprint, seen);
  } else {
    audience_.by_arrival =
        !ids_.has_seen(ids, fingerprint, seen) && ids_.remember(ids, ~fingerprint, seen);
  }
}

[[gnu::always_inline]] inline void Shard::hand_out(const Event& reading) {
  if (!audience_.by_event_time && reading.set_aside == Reason::none) ++stats_.duplicate_readings;
  for (ForwardingQuery& query : forwarding_queries_) {
    if (!is_for(query, reading)) continue;
    if (query.selector.takes(reading)) {
      forward(query, reading);
    } else {
      ++query.fates[Fate::filtered];
    }
  }
  for (DeviceQuery& query : device_queries_) {
    if (!is_for(query, reading)) continue;
    if (query.selector.takes(reading)) {
      count(query, reading);
    } else {
      ++query.fates[Fate::filtered];
    }
  }
  for (FleetQuery& query : fleet_queries_) {
    if (is_for(query, reading) && !query.builder.take(reading, partials_))
      ++query.fates[Fate::filtered];
  }
}

// Counts why not, if it is not.
[[gnu::always_inline]] inline bool Shard::is_for(AnyQuery& query, const Event& reading) {
  if (audience_.includes(query.by_arrival)) [[likely]]
    return true;
  const bool is_duplicate = query.by_arrival || reading.set_aside == Reason::none;
  ++query.fates[is_duplicate ? Fate::duplicate : fate_of(reading.set_aside)];
  return false;
}

[[gnu::always_inline]] inline void Shard::count(DeviceQuery& query, const Event& reading) {
  QueryEngine& engine = query.engine;
  if (query.device == nullptr) query.device = engine.enter(fields_.device());
  Reason reason = Reason::over_limit;
  if (query.device != nullptr) {
    Reading taken = query.selector.read(reading);
    if (query.by_arrival) taken.time = engine.arrival();
    reason = engine.counter().add(*query.device, query.selector.key(reading), taken);
  }
  if (reason == Reason::none) [[likely]] {
    ++query.fates[Fate::counted];
  } else {
    set_aside_from_query(reason, engine, query.device, reading);
  }
}

void Shard::forward(const ForwardingQuery& query, const Event& reading) {
  // One for the record, however many queries forward it, so that a replay counts it once.
  if (std::exchange(forwarded_record_, fields_.record_number()) != fields_.record_number())
    forwarded_seq_ = next_seq();
  std::string_view original = fields_.original();
  const std::string_view json = unpack_head(original);
  sink_.put(ForwardedRecord{query.place, forwarded_seq_, fields_.device().text, reading.time,
                            clock_.wall, json, unpack_field(original)});
  ++stats_.forwarded;
  ++query.fates[Fate::counted];
}

void Shard::set_aside_as_judged(const Event& event) {
  if (event.set_aside == Reason::invalid) {
    const Batch& batch = fields_.batch();
    set_aside({.reason = Reason::invalid,
               .message = batch.text(event.name),
               .raw = batch.text(event.name + 1)},
              batch.device_of_invalid(event));
    receive_for_no_query(Fate::invalid, 1);
  } else if (event.is_reading()) {
    set_aside(describe(event, event.set_aside), fields_.device().text);
  }
}

void Shard::sweep_ids() {
  const bool knows_all_queries = engines_.size() == rules_.queries.size();
  ids_.sweep(clock_.elapsed, [&](std::string_view device) {
    Time closed = knows_all_queries ? never : long_ago;
    for (const QueryEngine& engine : engines_)
      closed = std::min(closed, engine.closed_before(HashedText::of(device)));
    return closed;
  });
}

// Most fleets send no ids, so windows may use the room that those leave.
void Shard::lend_room_of_ids() {
  const std::uint64_t budget = rules_.id_bytes_per_shard();
  share_out_memory(budget - std::min(budget, ids_.size_bytes()));
}

void Shard::save_ids(PartWriter& parts) {
  ids_.save([&](std::string_view item) { parts.begin(Item::ids)(item); });
}

void Shard::load_ids(std::string_view item) {
  ids_.load(item, [this](HashedText device) { return owns(device); });
}

ShardStats Shard::stats() const {
  ShardStats stats = Lane::stats();
  stats.state_bytes += ids_.size_bytes();
  stats.ids_dropped_through = ids_.dropped_through();
  return stats;
}

}  // namespace tidemark
