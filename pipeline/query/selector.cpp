#include "pipeline/query/selector.hpp"

#include "pipeline/query/field_value.hpp"

namespace tidemark {

Selector::Selector(const Query& query, const RecordFields& fields)
    : fields_(fields),
      per_record_(query.per_record),
      takes_records_(query.per_record || query.kind == WindowKind::none),
      takes_all_(!takes_records_ && query.where.empty() && query.series_globs.empty()),
      filter_(query.series_globs) {
  Plan plan(query);
  depth_ = plan.aggregates.depth();
  for (const std::string& tag : plan.tags) tag_places_.push_back(fields.place_of(tag));
  for (const std::string& field : plan.aggregates.distinct_fields()) {
    distinct_places_.push_back(fields.place_of(field));
  }
  hashes_.resize(distinct_places_.size());
  if (!plan.where) return;

  const std::vector<std::string>& names = plan.where->names();
  values_.resize(names.size() + 1);
  reading_values_.fill(names.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto* own = std::ranges::find(reading_names, names[index]);
    if (own == reading_names.end()) {
      field_values_.push_back({index, fields.place_of(names[index])});
    } else {
      reading_values_.at(own - reading_names.begin()) = index;
    }
  }
  where_ = std::move(plan.where);
}

bool Selector::matches(const Event& reading) {
  if (takes_records_ && last_record_ == fields_.record_number()) return false;
  if (!filter_.keeps(fields_.batch().text(reading.name))) return false;
  if (where_ && !satisfies(*where_, reading)) return false;
  last_record_ = fields_.record_number();
  return true;
}

bool Selector::satisfies(const Expression& where, const Event& reading) {
  refresh();
  const auto [name, value, time] = reading_values_;
  values_[name] = {.text = fields_.batch().text(reading.name)};
  values_[value] = {.number = reading.kind == Event::Kind::reading ? reading.value : NAN};
  values_[time] = {.number = static_cast<double>(epoch_ms(reading.time))};
  return where.holds(std::span(values_).first(values_.size() - 1));
}

HashedText Selector::key_with_tags(const Event& reading) {
  refresh();
  return HashedText::of(key_.assign(name(reading).text).append(tags_));
}

void Selector::read_fields() {
  version_ = fields_.version();
  key_.clear();
  for (const std::size_t place : tag_places_) pack_field(key_, fields_.get(place));
  if (key_ != tags_) {
    tags_.swap(key_);
    ++tags_version_;
  }
  std::ranges::transform(distinct_places_, hashes_.begin(), [this](std::size_t place) {
    const FieldText& field = fields_.get(place);
    return field ? hash_of(*field) : 0;
  });
  for (const auto& [index, place] : field_values_) values_[index] = value_of(fields_.get(place));
}

}  // namespace tidemark
