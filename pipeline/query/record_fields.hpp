#pragma once

#include <memory>

#include "pipeline/events/batch.hpp"
#include "pipeline/events/packed_fields.hpp"
#include "pipeline/query/lookup_table.hpp"
#include "pipeline/query/rules.hpp"

namespace tidemark {

// The record in hand, for whoever walks a batch: its device, and its columns with those that the
// lookup table adds.
class RecordFields {
 public:
  static constexpr TextId no_fields = std::numeric_limits<TextId>::max();

  explicit RecordFields(std::vector<Column> columns);

  void use_lookup(std::shared_ptr<const LookupTable> table);

  // Before the events of each run.
  void begin_run(const Batch& batch, const Run& run) {
    if (run.continues) return;
    batch_ = &batch;
    const std::string_view device = batch.text(run.device);
    device_ = {device, batch.text_hashes[run.device]};
    values_.back().emplace(device.data(), device.size());
    fields_ = no_fields;
    ++version_;
    if (lookup_ && !columns_.empty()) look_up_device();
  }
  // For each of its events in turn.
  void follow(const Event& event) {
    if (event.role == Event::Role::opens_record) ++records_;
    if (event.kind == Event::Kind::fields) use_fields(event.name);
    if (event.kind == Event::Kind::original) original_ = event.name;
  }
  // For one who jumps into the run, with what `fields` gave there.
  void use_fields(TextId fields);

  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  // A place for `get`. The device has one too.
  [[nodiscard]] std::size_t place_of(std::string_view name) const;
  [[nodiscard]] const FieldText& get(std::size_t place) const { return values_[place]; }

  [[nodiscard]] const Batch& batch() const { return *batch_; }
  [[nodiscard]] const HashedText& device() const { return device_; }
  [[nodiscard]] TextId fields() const { return fields_; }
  [[nodiscard]] std::string_view original() const { return batch_->text(original_); }

  // These count up: at each record, and whenever `get` may give something else.
  [[nodiscard]] std::uint64_t record_number() const { return records_; }
  [[nodiscard]] std::uint64_t version() const { return version_; }

 private:
  void look_up_device();

  std::vector<Column> columns_;
  std::shared_ptr<const LookupTable> lookup_;
  std::vector<std::size_t> place_of_cell_;  // Past the columns, for a cell that no query needs.

  const Batch* batch_ = nullptr;
  HashedText device_{};
  TextId fields_ = no_fields;
  TextId original_ = 0;
  std::vector<FieldText> looked_up_;
  std::vector<FieldText> values_;  // The columns, then the device.
  std::uint64_t records_ = 0;
  std::uint64_t version_ = 0;
};

}  // namespace tidemark
