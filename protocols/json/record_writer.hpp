#pragma once

#include <bit>
#include <cmath>

#include "pipeline/events/batch_builder.hpp"
#include "pipeline/query/series_filter.hpp"
#include "protocols/json/record.hpp"

namespace tidemark {

struct RecordTime {
  Time time{};
  Duration skew{};       // What --clock-skew has added to it.
  bool stamped = false;  // The record has none, and will be given its arrival.
};

// Adds records to a batch as events, once their meaning is known. What runs for every record is
// defined here, so that the decoder can inline it.
class RecordWriter {
 public:
  RecordWriter(const ReadOptions& options, const FieldRoles& roles)
      : options_(options), roles_(roles), filter_(options.series_globs) {}

  void write_to(BatchBuilder& out) { out_ = &out; }

  // `id` must last until `end_record`.
  void begin_record(const Record& record, const Record* envelope, std::string_view device,
                    std::string_view id, const RecordTime& time) {
    out_->use_device(device);
    if (!options_.columns.empty() || options_.keeps_originals)
      add_what_queries_need(record, envelope);
    first_event_ = out_->batch().events.size();
    next_.time = time.time;
    next_.stamped = time.stamped;
    next_.role = Event::Role::opens_record;
    id_ = id;
    if (id.empty()) return;
    readings_digest_ = 0;
    sent_ = time.stamped ? never : time.time - time.skew;
    add(Event::Kind::id);
  }

  void add_reading(std::string_view series, std::optional<double> value) {
    // A sum, so that the order of keys does not matter. --fields does not change what is a
    // duplicate.
    if (!id_.empty())
      readings_digest_ +=
          hash_together(hash_of(series), std::bit_cast<std::uint64_t>(value.value_or(NAN)));
    if (!filter_.keeps(series)) {
      ++out_->batch().unwanted_readings;
      return;
    }
    add(value ? Event::Kind::reading : Event::Kind::valueless, out_->intern_name(series),
        value.value_or(0));
  }

  // All but `value` and the labels, each named by its path, after `name` if there is one.
  void add_numbers(const Record& record, std::string_view name, const Record::Number* value,
                   Slots labels) {
    for (const auto& [field, number] : record.numbers) {
      if ((value != nullptr && field == value->field) || (field->slots & labels) != 0) continue;
      if (name.empty()) {
        add_reading(field->path, number);
      } else {
        add_reading(series_.assign(name).append(1, '.').append(field->path), number);
      }
    }
  }

  void end_record(const std::optional<Time>& promise) {
    const auto events = std::span(out_->batch().events).subspan(first_event_);
    if (!id_.empty()) {
      events[0].value =
          std::bit_cast<double>(hash_together(hash_of(id_), readings_digest_, epoch_ms(sent_)));
    }
    if (events.empty() || !events.back().is_reading()) add(Event::Kind::filtered);
    if (promise) out_->add({.time = *promise, .kind = Event::Kind::promise});
  }

  // A record that is nothing else.
  void add_promise(std::string_view device, Time promise) {
    out_->use_device(device);
    out_->add({.time = promise, .kind = Event::Kind::promise, .role = Event::Role::opens_record});
  }

  void add_envelope_promise(std::string_view device, Time promise) {
    out_->use_device(device);
    out_->add(
        {.time = promise, .kind = Event::Kind::promise, .role = Event::Role::outside_records});
  }

 private:
  void add(Event::Kind kind, TextId name = 0, double value = 0) {
    out_->add({next_.time, value, name, kind,
               std::exchange(next_.role, Event::Role::continues_record), next_.stamped});
  }
  void add_what_queries_need(const Record& record, const Record* envelope);

  const ReadOptions& options_;
  const FieldRoles& roles_;
  SeriesFilter filter_;
  BatchBuilder* out_ = nullptr;

  Event next_;  // The time and role of the record's next event.
  std::size_t first_event_ = 0;
  // What the fingerprint of a record with an id is made of.
  std::string_view id_;
  std::uint64_t readings_digest_ = 0;
  Time sent_{};

  std::string series_;
  std::string packed_;
};

}  // namespace tidemark
