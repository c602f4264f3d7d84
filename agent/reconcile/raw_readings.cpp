#include "agent/reconcile/raw_readings.hpp"

namespace tidemark::reconcile {

RawReadings::RawReadings(const EngineOptions& options, const std::vector<CheckedQuery>& queries)
    : removes_duplicates_(options.rules.dedup > 0ms), fields_(options.rules.columns()) {
  fields_.use_lookup(options.lookup);
  for (const CheckedQuery& query : queries) lanes_.push_back({query, Selector(query, fields_), {}});
}

void RawReadings::add(const Batch& batch) {
  auto clock = batch.upload_clocks.begin();
  auto event = batch.events.begin();
  for (const Run& run : batch.runs) {
    if (run.opens_upload && (clock++)->started()) arrival_ = *std::prev(clock);
    fields_.begin_run(batch, run);
    for (const auto end = event + run.events; event != end; ++event) add(*event);
  }
}

void RawReadings::add(const Event& event) {
  fields_.follow(event);
  if (event.role == Event::Role::opens_record) {
    counts_by_time_ = event.set_aside == Reason::none;
    counts_by_arrival_ = true;
  }
  if (event.kind == Event::Kind::id && removes_duplicates_) check_id(event);
  if (!event.is_reading()) return;
  for (Lane& lane : lanes_) {
    const bool counts = lane.query.by_arrival ? counts_by_arrival_ : counts_by_time_;
    if (counts && lane.selector.takes(event)) keep(lane, event);
  }
}

// A record that came from the future may be accepted when it is sent again.
void RawReadings::check_id(const Event& id) {
  const auto [entry, is_new] = was_accepted_.try_emplace(
      {number_of(fields_.device().text), std::bit_cast<std::uint64_t>(id.value)}, false);
  counts_by_arrival_ = is_new;
  counts_by_time_ = counts_by_time_ && !std::exchange(entry->second, true);
  duplicates_ += is_new || counts_by_time_ ? 0 : 1;
}

void RawReadings::keep(Lane& lane, const Event& reading) {
  const CheckedQuery& query = lane.query;
  key_.clear();
  pack_field(key_, query.is_fleet() ? FieldText{} : fields_.device().text);
  pack_field(key_, query.kind == WindowKind::none ? FieldText{} : lane.selector.name(reading).text);
  for (const std::string& tag : query.tags) pack_field(key_, field(tag));

  Series& series = lane.series[key_];
  const bool has_value = reading.kind == Event::Kind::reading && !query.per_record;
  const bool by_arrival = query.by_arrival && query.kind != WindowKind::none && arrival_.started();
  series.readings.push_back({epoch_ms(by_arrival ? arrival_.wall : reading.time),
                             has_value ? reading.value : none, series.texts.size()});
  for (const std::string& name : query.distinct_fields)
    series.texts.push_back(number_of(field(name)));
}

const FieldText& RawReadings::field(const std::string& name) const {
  return fields_.get(fields_.place_of(name));
}

std::uint32_t RawReadings::number_of(const FieldText& text) {
  if (!text) return Series::absent;
  if (const auto found = text_numbers_.find(*text); found != text_numbers_.end())
    return found->second;
  return text_numbers_.emplace(*text, text_numbers_.size() + 1).first->second;
}

}  // namespace tidemark::reconcile
