#include "pipeline/engine/lane.hpp"

namespace tidemark {
namespace {

// Opens every part, before the name of its query.
struct Saver {
  std::uint32_t index;
  std::uint32_t shards;
  std::uint32_t lanes;
};

}  // namespace

Lane::Lane(const Rules& rules, std::uint32_t index, ResultSink& sink)
    : rules_(rules), index_(index), sink_(sink), fields_(rules.columns()), lanes_(rules.lanes()) {
  stats_.queries.resize(rules.queries.size());
}

QueryEngine& Lane::add_engine(std::uint32_t place) {
  QueryEngine& engine = engines_.emplace_back(rules_, place, sink_);
  lookout_.add_query(engine.state());
  return engine;
}

void Lane::advance_clock(const Clock& clock) {
  if (!clock.started()) return;
  clock_ = clock;
  for (QueryEngine& engine : engines_) engine.advance_clock(clock);
}

// Half of each query's own part is never lent, so that it can grow while a borrower gives way.
void Lane::share_out_memory(std::uint64_t spare_bytes) {
  const auto held_by = [](const QueryState& state) {
    return static_cast<std::int64_t>(std::max(state.used_bytes(), state.budget_bytes / 2));
  };
  auto unused = static_cast<std::int64_t>(spare_bytes);
  for (const QueryEngine& engine : engines_)
    unused += static_cast<std::int64_t>(engine.state().budget_bytes) - held_by(engine.state());
  for (QueryEngine& engine : engines_) {
    const std::int64_t part = unused < 0 ? unused : unused / std::ssize(engines_);
    engine.allow(std::max<std::int64_t>(0, held_by(engine.state()) + part));
  }
}

void Lane::close_windows() {
  for (QueryEngine& engine : engines_) engine.close_windows();
}

void Lane::flush_windows(std::string_view query) {
  for (QueryEngine& engine : engines_) {
    if (engine.state().query.name == query) engine.flush_windows();
  }
}

SideRecord Lane::describe(const Event& reading, Reason reason) {
  labels_.clear();
  for (std::size_t place = 0; place < fields_.columns().size(); ++place) {
    const Column& column = fields_.columns()[place];
    const FieldText& value = fields_.get(place);
    if (column.is_label && value) labels_.push_back({column.name, *value});
  }
  return {
      .reason = reason,
      .device = fields_.device().text,
      .name = fields_.batch().text(reading.name),
      .time = reading.time,
      .value = reading.kind == Event::Kind::reading ? std::optional(reading.value) : std::nullopt,
      .fields = labels_};
}

void Lane::set_aside_from_query(Reason reason, const QueryEngine& engine, const Group* group,
                                const Event& reading) {
  SideRecord record = describe(reading, reason);
  record.query = engine.state().place;
  if (group != nullptr) record.watermark = group->watermark.time;
  if (engine.state().query.per_record) {
    record.name = record_name;
    record.value.reset();
  }
  ++fates(engine.state().place)[fate_of(reason)];
  set_aside(record, record.device);
}

void Lane::set_aside(SideRecord record, std::string_view device) {
  record.seq = next_seq();
  record.received_at = clock_.wall;
  ++stats_.side_records[record.reason];
  lookout_.note(device, record);
  sink_.put(record);
}

std::string Lane::heading(std::string_view query) const {
  ByteWriter write;
  write(Saver{index_, rules_.shards, lanes_}, query);
  return write.take();
}

// The count behind `seq` stands twice, in different parts.
void Lane::save(const std::function<void(StatePart)>& put) {
  PartWriter own(heading({}), put);
  own.begin(Item::numbered)(numbered_);
  own.finish();
  for (QueryEngine& engine : engines_) {
    PartWriter parts(heading(engine.state().query.name), put);
    save_query_state(engine.state(), parts);
  }
  save_ids(own);
  own.begin(Item::numbered)(numbered_);
  own.finish();
}

void Lane::load(std::string_view part) {
  ByteReader reader(part);
  const auto saver = reader.read<Saver>();
  if (saver.shards == rules_.shards && saver.lanes == lanes_ && saver.index != index_) return;
  const auto query = reader.read<std::string_view>();
  for (QueryEngine& engine : engines_) {
    if (engine.state().query.name != query) continue;
    load_query_state(engine.state(), reader, [this](HashedText group) { return owns(group); });
  }
  while (query.empty() && !reader.done()) {
    if (reader.read<Item>() == Item::ids) {
      load_ids(reader.read<std::string_view>());
    } else {
      // With another count of lanes, go on above every `seq` of the old ones.
      numbered_ =
          std::max(numbered_, (reader.read<std::uint64_t>() * saver.lanes + lanes_ - 1) / lanes_);
    }
  }
}

void Lane::finish_loading(const Clock& clock, bool incomplete) {
  clock_ = clock;
  for (QueryEngine& engine : engines_) engine.finish_loading(clock, incomplete);
}

ShardStats Lane::stats() const {
  ShardStats stats = stats_;
  for (const QueryEngine& engine : engines_) {
    const QueryState& state = engine.state();
    QueryStats& query = stats.queries[state.place];
    query.readings[Fate::counted] -= state.counts.readings_in_holes;
    query.readings[Fate::filtered] += state.counts.readings_in_holes;
    query.panes = state.counts.panes;
    query.evictions = state.counts.evictions;
    query.devices = state.query.by_device ? state.table.size() : state.fleet->devices();
    query.series = state.table.series();
    query.windows = state.table.windows();
    query.state_bytes = state.used_bytes();
    if (state.query.is_fleet() && !state.query.by_arrival)
      query.fleet_watermark = state.fleet->time;
    stats.state_bytes += state.used_bytes();
    stats.next_timer = std::min(stats.next_timer, engine.next_timer());
  }
  return stats;
}

void Lane::reset_counters() {
  // Moved, so that references to the queries' counts hold.
  stats_ = {.queries = std::move(stats_.queries)};
  std::ranges::fill(stats_.queries, QueryStats{});
  for (QueryEngine& engine : engines_) engine.state().counts = {};
}

}  // namespace tidemark
