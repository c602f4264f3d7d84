#include "protocols/json/record_scanner.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <cmath>

#include "protocols/json/characters.hpp"

namespace tidemark {
namespace {

bool may_be_switch(std::string_view text) {
  const int first = *text.data() | 0x20;
  return text.size() <= 5 && (first == 'o' || first == 't' || first == 'f');
}

std::optional<double> switch_position(std::string_view text) {
  const auto is = [&](std::string_view word) {
    return text.size() == word.size() && ::strncasecmp(text.data(), word.data(), word.size()) == 0;
  };
  if (is("on") || is("true")) return 1;
  if (is("off") || is("false")) return 0;
  return std::nullopt;
}

// Half of a surrogate pair, as a cut emoji leaves, is valid syntax that no UTF-8 can hold.
bool escapes_are_well_formed(std::string_view text) {
  for (auto at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at + 2)) {
    const auto digits = text.substr(at + 2, 4);
    const bool is_code =
        text[at + 1] == 'u' && digits.size() == 4 &&
        std::ranges::all_of(digits, [](unsigned char digit) { return std::isxdigit(digit) != 0; });
    if (!is_code && std::string_view("\"\\/bfnrt").find(text[at + 1]) == std::string_view::npos)
      return false;
  }
  return true;
}

std::string show_token(std::string_view token) {
  return Scalar{.text = token, .type = Scalar::Type::number}.show();
}

}  // namespace

RecordScanner::RecordScanner(const FieldRoles& roles)
    : roles_(roles),
      never_readings_(roles.slots_of(Role::time) | roles.slots_of(Role::sent_at) |
                      roles.slots_of(Role::received_at) | roles.slots_of(Role::watermark)),
      tree_(std::make_shared<FieldTree>(roles)) {}

void RecordScanner::begin_text(std::string_view text) {
  text_has_escapes_ = text.find('\\') != std::string_view::npos;
}

// The first five are forced inline, which keeps a value in registers from its text to its record.
[[gnu::always_inline]] inline void RecordScanner::keep(const Field& field, Scalar value) {
  Record& record = *record_;
  Slots slots = field.slots;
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

[[gnu::always_inline]] inline void RecordScanner::add_number(const Field& field, double value) {
  if (!field.is_ignored) {
    record_->numbers.emplace_back() = {&field, value};
  } else if (record_->problem.empty()) {
    spoil(fmt::format("a number's key is longer than {} bytes", longest_name_bytes));
  }
}

[[gnu::always_inline]] inline bool RecordScanner::scan_text(ondemand::value& value,
                                                            std::string_view token,
                                                            const Field& field) {
  if (token.size() < 2) return fail(simdjson::UNCLOSED_STRING);
  std::string_view text(token.data() + 1, token.size() - 2);
  if (text_has_escapes_ && text.find('\\') != std::string_view::npos) [[unlikely]] {
    const auto unescaped = unescape(value, text);
    if (!unescaped) return false;
    text = *unescaped;
  } else if (const auto code = value.get_raw_json_string().error()) {
    return fail(code);
  }

  Decimal number;
  const bool is_numeric = number.scan(text);
  if (field.slots != 0) keep(field, {text, number, Scalar::Type::text, is_numeric});
  if ((field.slots & never_readings_) != 0) return true;
  if (is_numeric) {
    // Text such as the hash 12e4567 only looks like a number.
    if (const double reading = number.to_double(text); std::isfinite(reading))
      add_number(field, reading);
  } else if (may_be_switch(text)) {
    if (const auto position = switch_position(text)) add_number(field, *position);
  }
  return true;
}

[[gnu::always_inline]] inline bool RecordScanner::scan_number(std::string_view token,
                                                              const Field& field) {
  Decimal number;
  if (!number.scan(token)) return fail_on_token(token);
  if (field.slots != 0) keep(field, {token, number, Scalar::Type::number, true});
  if ((field.slots & never_readings_) != 0) return true;
  const double reading = number.to_double(token);
  if (std::isfinite(reading)) {
    add_number(field, reading);
  } else {
    spoil(fmt::format("{}: {} is too large for a number", field.path, show_token(token)));
  }
  return true;
}

[[gnu::always_inline]] inline bool RecordScanner::scan_value(ondemand::value& value, Field& field,
                                                             int depth) {
  const std::string_view token = value.raw_json_token();
  if (token.empty()) return fail_on_token(token);
  if (token[0] == '"') return scan_text(value, trim_end(token), field);
  if (token[0] == '-' || Decimal::is_digit(token[0])) return scan_number(trim_end(token), field);
  return is_opener(token[0]) ? scan_nested(value, field, depth + 1)
                             : scan_literal(trim_end(token), field);
}

bool RecordScanner::scan(ondemand::object& object, Record& record, int depth,
                         bool may_be_envelope) {
  if (tree_->is_overgrown()) tree_ = std::make_shared<FieldTree>(roles_);
  record.clear();
  record_ = &record;
  list_slots_ = may_be_envelope ? roles_.slots_of(Role::records) : 0;
  return scan_object(object, tree_->root(), depth);
}

bool RecordScanner::check(ondemand::value& value, int depth) {
  discarded_.clear();
  record_ = &discarded_;
  return scan_value(value, tree_->ignored(), depth);
}

bool RecordScanner::scan_object(ondemand::object& object, Field& parent, int depth) {
  Field** expected = &parent.first;
  for (auto result : object) {
    if (result.error() != simdjson::SUCCESS) return fail(result.error());
    ondemand::field& member = result.value_unsafe();
    Field* field = *expected;
    if (++record_->fields > most_fields_per_record || field == nullptr ||
        !field->has_key(member.key().raw())) [[unlikely]] {
      std::string_view key;
      if (member.unescaped_key().get(key) != simdjson::SUCCESS) return fail(simdjson::STRING_ERROR);
      field = &look_up(parent, key, expected);
    } else {
      expected = &field->next;
    }
    if (!scan_value(member.value(), *field, depth)) return false;
  }
  return true;
}

bool RecordScanner::scan_array(ondemand::value& value, Field& parent, int depth) {
  ondemand::array array;
  if (const auto code = value.get_array().get(array)) return fail(code);
  if (const Slots list = parent.slots & list_slots_; list != 0) {
    bool empty = true;
    for (auto element : array) {
      if (element.error() != simdjson::SUCCESS) return fail(element.error());
      empty = false;
      if (element.value_unsafe().raw_json_token().starts_with('{')) {
        record_->lists |= list;
        return true;
      }
    }
    if (empty) {
      record_->empty_lists |= list;
      return true;
    }
    if (const auto code = array.reset().error()) return fail(code);
  }

  Field** expected = &parent.first;
  std::int64_t position = 0;
  for (auto element : array) {
    if (element.error() != simdjson::SUCCESS) return fail(element.error());
    Field* field = *expected;
    if (++record_->fields > most_fields_per_record || field == nullptr ||
        field->position != position) {
      field = &look_up(parent, fmt::format_int(position).c_str(), expected);
      field->position = position;
    } else {
      expected = &field->next;
    }
    if (!scan_value(element.value_unsafe(), *field, depth)) return false;
    ++position;
  }
  return true;
}

// The field was not the expected one. It will be the next time.
Field& RecordScanner::look_up(Field& parent, std::string_view key, Field**& expected) {
  if (record_->fields > most_fields_per_record) {
    if (record_->problem.empty())
      spoil(fmt::format("it has more than {} fields", most_fields_per_record));
    return tree_->ignored();
  }
  Field& field = tree_->child(parent, key);
  if (!field.is_ignored) {
    *expected = &field;
    expected = &field.next;
  }
  return field;
}

bool RecordScanner::scan_nested(ondemand::value& value, Field& field, int depth) {
  if (depth > most_nesting_levels) {
    return fail(fmt::format("nested more than {} levels deep", most_nesting_levels));
  }
  if (field.slots != 0) keep(field, {});
  if (value.raw_json_token().starts_with('[')) return scan_array(value, field, depth);
  ondemand::object object;
  if (const auto code = value.get_object().get(object)) return fail(code);
  return scan_object(object, field, depth);
}

// The result is followed by padding, as text in the input is.
std::optional<std::string_view> RecordScanner::unescape(ondemand::value& value,
                                                        std::string_view escaped) {
  std::string_view text;
  if (value.get_string().get(text) == simdjson::SUCCESS && simdjson::validate_utf8(text)) {
    // The parser's buffer has room after each string, which only the next one will overwrite.
    const_cast<char*>(text.data())[text.size()] = '"';
    return text;
  }
  if (!escapes_are_well_formed(escaped)) {
    fail(simdjson::STRING_ERROR);
    return std::nullopt;
  }
  spoil("a string has half of a surrogate pair");
  return escaped;
}

bool RecordScanner::scan_literal(std::string_view token, const Field& field) {
  if (token == "null") return true;
  if (token != "true" && token != "false") return fail_on_token(token);
  if (field.slots != 0) keep(field, {.text = token, .type = Scalar::Type::boolean});
  if ((field.slots & never_readings_) == 0) add_number(field, token == "true" ? 1 : 0);
  return true;
}

// Of two spellings of one default name, the same one wins in whichever order they come.
Slots RecordScanner::slots_won_by(const Field& field) const {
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

void RecordScanner::spoil(std::string problem) {
  if (record_->problem.empty()) record_->problem = std::move(problem);
}

bool RecordScanner::fail_on_token(std::string_view token) {
  if (token.empty() || token == "," || is_closer(token[0]))
    return fail("broken JSON: a value is missing");
  return fail(fmt::format("broken JSON: {} is not a JSON value", show_token(token)));
}

bool RecordScanner::fail(simdjson::error_code code) {
  switch (code) {
    case simdjson::UTF8_ERROR:
      return fail("the text is not UTF-8");
    case simdjson::STRING_ERROR:
      return fail("broken JSON: a string has a bad escape");
    case simdjson::UNESCAPED_CHARS:
    case simdjson::UNCLOSED_STRING:
      return fail("broken JSON: a string is not closed, or holds a control character");
    case simdjson::EMPTY:
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
      return fail("broken JSON: it is cut short, or its brackets, quotes or commas do not match");
    case simdjson::TAPE_ERROR:
    case simdjson::INCORRECT_TYPE:
      return fail("broken JSON: a comma, colon, quoted key or bracket is missing or out of place");
    default:
      return fail(simdjson::error_message(code));
  }
}

bool RecordScanner::fail(std::string message) {
  error_ = std::move(message);
  return false;
}

}  // namespace tidemark
