#pragma once

#include "pipeline/query/plan.hpp"
#include "pipeline/query/record_fields.hpp"
#include "pipeline/query/series_filter.hpp"

namespace tidemark {

// One query's view of the readings of the record in hand: which it takes, and under what key.
class Selector {
 public:
  Selector(const Query& query, const RecordFields& fields);

  // Applies `fields` and --where. A query of whole records takes only the first match of each.
  bool takes(const Event& reading) { return takes_all_ || matches(reading); }

  [[nodiscard]] HashedText name(const Event& reading) const {
    return per_record_ ? record_name_ : fields_.batch().hashed_text(reading.name);
  }
  // The name, then the packed tags. Valid until the next call.
  HashedText key(const Event& reading) {
    return tag_places_.empty() ? name(reading) : key_with_tags(reading);
  }
  // Counts up whenever the tags change.
  std::uint64_t tags_version() {
    refresh();
    return tags_version_;
  }

  Reading read(const Event& reading) {
    if (!hashes_.empty()) refresh();
    return {reading.time, reading.value, reading.kind == Event::Kind::reading && !per_record_,
            depth_, hashes_};
  }

 private:
  struct FieldValue {
    std::size_t index;
    std::size_t place;
  };

  bool matches(const Event& reading);
  bool satisfies(const Expression& where, const Event& reading);
  HashedText key_with_tags(const Event& reading);
  void refresh() {
    if (version_ != fields_.version()) read_fields();
  }
  void read_fields();

  const RecordFields& fields_;
  const HashedText record_name_ = HashedText::of(record_name);
  bool per_record_;
  bool takes_records_;
  bool takes_all_;
  Depth depth_ = Depth::basic;
  SeriesFilter filter_;
  std::optional<Expression> where_;

  std::vector<std::size_t> tag_places_;
  std::vector<std::size_t> distinct_places_;
  // Where the names of --where stand in `values_`, whose last takes those that it does not use.
  std::vector<FieldValue> field_values_;
  std::array<std::size_t, reading_names.size()> reading_values_{};

  // As of `version_` of the fields.
  std::uint64_t version_ = 0;
  std::uint64_t tags_version_ = 0;
  std::string tags_;
  std::vector<std::uint64_t> hashes_;
  std::vector<Value> values_;

  std::uint64_t last_record_ = 0;
  std::string key_;
};

}  // namespace tidemark
