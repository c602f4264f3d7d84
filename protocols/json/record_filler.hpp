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
    Decimal number;
    const bool is_numeric = number.scan(text);
    keep(field, {text, number, Scalar::Type::text, is_numeric});
    if (!field.yields_readings) return;
    if (is_numeric) {
      // Text such as the hash 12e4567 only looks like a number.
      if (const double reading = number.to_double(text); std::isfinite(reading))
        add_reading(field, reading);
    } else if (may_be_switch(text)) {
      if (const auto position = switch_position(text)) add_reading(field, *position);
    }
  }

  [[gnu::always_inline]] void add_number(const Field& field, std::string_view text,
                                         Decimal number) {
    keep(field, {text, number, Scalar::Type::number, true});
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
    Slots slots = field.slots;
    if (slots == 0) return;
    Record& record = *record_;
    if ((record.present & slots) != 0) [[unlikely]] {
      slots = slots_won_by(field);
      if (slots == 0) return;
      record.naming &= ~slots;
    }
    record.present |= slots;
    if (value.type <= Scalar::Type::number && !value.text.empty()) record.naming |= slots;
    Record::Found& found = record.found[std::countr_zero(slots)];
    found.value = value;
    found.field = &field;
    while ((slots &= slots - 1) != 0) record.found[std::countr_zero(slots)] = found;
  }

  // Makes the record invalid.
  void spoil(std::string problem);

 private:
  static bool may_be_switch(std::string_view text) {
    const int first = *text.data() | 0x20;
    return text.size() <= 5 && (first == 'o' || first == 't' || first == 'f');
  }

  [[gnu::always_inline]] void add_reading(const Field& field, double value) {
    if (field.is_ignored) return spoil_with_long_key();
    record_->numbers.emplace_back() = {&field, value};
  }

  [[nodiscard]] Slots slots_won_by(const Field& field) const;
  void spoil_with_large_number(const Field& field, std::string_view text);
  void spoil_with_long_key();

  const FieldRoles& roles_;
  Record* record_ = nullptr;
};

}  // namespace tidemark
