#pragma once

#include <cmath>

#include "pipeline/query/field_value.hpp"
#include "protocols/json/record.hpp"

namespace tidemark {

// Puts values into a Record, whatever syntax they came in: those that play a role into their slots,
// and those that are readings among its numbers. It is forced inline, which keeps a value in
// registers from its text to its record.
class RecordFiller {
 public:
  explicit RecordFiller(const FieldRoles& roles) : roles_(roles) {}

  void begin(Record& record) {
    record.clear();
    record_ = &record;
  }
  [[nodiscard]] Record& record() const { return *record_; }

  // `text` is followed as `Decimal::scan` requires.
  [[gnu::always_inline]] void add_text(const Field& field, std::string_view text) {
    keep(field, {.text = text, .type = Scalar::Type::text});
    if (may_be_number(text)) {
      add_number_in_text(field, text);
    } else if (text.size() <= longest_switch_bytes) {
      add_switch_in_text(field, text);
    }
  }

  [[gnu::always_inline]] void add_number(const Field& field, std::string_view text,
                                         Decimal number) {
    keep(field, {text, number, Scalar::Type::number});
    if (!field.yields_readings) return;
    const double reading = number.to_double(text);
    if (std::isfinite(reading)) return add_reading(field, reading);
    spoil_with_large_number(field, text);
  }

  void add_boolean(const Field& field, bool value) {
    keep(field, {.text = value ? "true" : "false", .type = Scalar::Type::boolean});
    if (field.yields_readings) add_reading(field, value ? 1 : 0);
  }

  // Only for the roles that the field plays.
  [[gnu::always_inline]] void keep(const Field& field, Scalar value) {
    const Slots slots = field.slots;
    if (slots == 0) return;
    const bool has_one_free_slot = ((record_->present | (slots - 1)) & slots) == 0;
    if (has_one_free_slot) [[likely]] {
      fill(slots, field, value);
    } else {
      fill_slots_won(field, value.text, value.number, value.type);
    }
  }

  // Makes the record invalid.
  void spoil(std::string problem);

 private:
  static constexpr std::size_t longest_switch_bytes = 5;

  static bool may_be_number(std::string_view text) {
    return Decimal::is_digit(*text.data()) || *text.data() == '-';
  }

  [[gnu::always_inline]] void fill(Slots slot, const Field& field, const Scalar& value) {
    Record& record = *record_;
    record.present |= slot;
    if (value.type <= Scalar::Type::number && !value.text.empty()) record.naming |= slot;
    Record::Found& found = record.found[__builtin_ctzll(slot)];
    found.value.text = value.text;
    found.value.type = value.type;
    if (value.type == Scalar::Type::number) found.value.number = value.number;
    found.field = &field;
  }

  [[gnu::always_inline]] void add_reading(const Field& field, double value) {
    if (field.is_ignored) return spoil_with_long_key();
    record_->numbers.emplace_back() = {&field, value};
  }

  void add_number_in_text(const Field& field, std::string_view text);
  void add_switch_in_text(const Field& field, std::string_view text);
  void fill_slots_won(const Field& field, std::string_view text, Decimal number, Scalar::Type type);
  void spoil_with_large_number(const Field& field, std::string_view text);
  void spoil_with_long_key();

  const FieldRoles& roles_;
  Record* record_ = nullptr;
};

}  // namespace tidemark
