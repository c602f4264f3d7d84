#include "pipeline/query/record_fields.hpp"

#include <boost/algorithm/string/predicate.hpp>

namespace tidemark {

RecordFields::RecordFields(std::vector<Column> columns)
    : columns_(std::move(columns)), looked_up_(columns_.size() + 1), values_(columns_.size() + 1) {}

std::size_t RecordFields::place_of(std::string_view name) const {
  return static_cast<std::size_t>(std::ranges::find(columns_, name, &Column::name) -
                                  columns_.begin());
}

// Spreadsheets capitalize headings, so a heading in another letter case serves if none is exact.
void RecordFields::use_lookup(std::shared_ptr<const LookupTable> table) {
  lookup_ = std::move(table);
  std::ranges::fill(looked_up_, std::nullopt);
  if (!lookup_) return;
  const auto& headings = lookup_->columns();
  place_of_cell_.assign(headings.size(), columns_.size());
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    const std::string& name = columns_[place].name;
    auto heading = std::ranges::find(headings, name);
    if (heading == headings.end()) {
      heading = std::ranges::find_if(headings,
                                     [&](const auto& text) { return boost::iequals(text, name); });
    }
    if (heading != headings.end()) place_of_cell_[heading - headings.begin()] = place;
  }
}

void RecordFields::look_up_device() {
  std::string_view row = lookup_->row(device_);
  for (const std::size_t place : place_of_cell_) looked_up_[place] = unpack_field(row);
}

void RecordFields::use_fields(TextId fields) {
  if (fields == fields_) return;
  fields_ = fields;
  ++version_;
  std::string_view packed = batch_->text(fields);
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    const FieldText own = unpack_field(packed);
    values_[place] = own ? own : looked_up_[place];
  }
}

}  // namespace tidemark
