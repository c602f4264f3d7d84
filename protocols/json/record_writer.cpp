#include "protocols/json/record_writer.hpp"

#include "pipeline/events/packed_fields.hpp"

namespace tidemark {

void RecordWriter::add_what_queries_need(const Record& record, const Record* envelope) {
  packed_.clear();
  for (Slots left = roles_.slots_of(Role::column); left != 0; left &= left - 1) {
    const auto* found = record.first_of(left & -left, envelope);
    const bool is_scalar = found != nullptr && found->value.type != Scalar::Type::container;
    pack_field(packed_, is_scalar ? FieldText(found->value.text) : std::nullopt);
  }
  if (!packed_.empty()) out_->use_fields(packed_);
  if (!options_.keeps_originals) return;
  packed_ = record.json;
  if (envelope != nullptr) pack_field(packed_, envelope->json);
  out_->add_original(packed_);
}

}  // namespace tidemark
