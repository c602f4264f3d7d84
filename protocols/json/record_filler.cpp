#include "protocols/json/record_filler.hpp"

#include <fmt/format.h>

namespace tidemark {

void RecordFiller::add_number_in_text(const Field& field, std::string_view text) {
  Decimal number;
  if (!field.yields_readings || !number.scan(text)) return;
  // Text such as the hash 12e4567 only looks like a number.
  if (const double reading = number.to_double(text); std::isfinite(reading))
    add_reading(field, reading);
}

void RecordFiller::add_switch_in_text(const Field& field, std::string_view text) {
  const int first = *text.data() | 0x20;
  if (!field.yields_readings || (first != 'o' && first != 't' && first != 'f')) return;
  if (const auto position = switch_position(text)) add_reading(field, *position);
}

// Of two spellings of one default name, the same one wins in whichever order they come.
void RecordFiller::fill_slots_won(const Field& field, std::string_view text, Decimal number,
                                  Scalar::Type type) {
  for (Slots left = field.slots; left != 0; left &= left - 1) {
    const Slots slot = left & -left;
    const auto rank = [&](const Field& of) {
      return std::pair<bool, std::string_view>(of.path != roles_.name_of(std::countr_zero(slot)),
                                               of.path);
    };
    const Record::Found* rival = record_->first_of(slot);
    if (rival != nullptr && rank(*rival->field) < rank(field)) continue;
    record_->naming &= ~slot;
    fill(slot, field, {text, number, type});
  }
}

void RecordFiller::spoil(std::string problem) {
  if (record_->problem.empty()) record_->problem = std::move(problem);
}

void RecordFiller::spoil_with_large_number(const Field& field, std::string_view text) {
  const Scalar number{.text = text, .type = Scalar::Type::number};
  spoil(fmt::format("{}: {} is too large for a number", field.path, number.show()));
}

void RecordFiller::spoil_with_long_key() {
  if (record_->problem.empty())
    spoil(fmt::format("a number's key is longer than {} bytes", longest_name_bytes));
}

}  // namespace tidemark
