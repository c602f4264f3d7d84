#include "protocols/json/record_filler.hpp"

#include <fmt/format.h>

namespace tidemark {

// Of two spellings of one default name, the same one wins in whichever order they come.
Slots RecordFiller::slots_won_by(const Field& field) const {
  Slots won = field.slots;
  for (Slots taken = field.slots & record_->present; taken != 0; taken &= taken - 1) {
    const int slot = std::countr_zero(taken);
    const auto rank = [&](const Field& of) {
      return std::pair<bool, std::string_view>(of.path != roles_.name_of(slot), of.path);
    };
    if (rank(*record_->found[slot].field) < rank(field)) won &= ~(Slots{1} << slot);
  }
  return won;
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
