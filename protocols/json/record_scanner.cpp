#include "protocols/json/record_scanner.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <cmath>

#include "protocols/json/characters.hpp"

namespace tidemark {
namespace {

std::optional<double> switch_position(std::string_view text) {
  const auto is = [&](std::string_view word) {
    return text.size() == word.size() && (text[0] | 0x20) == word[0] &&
           ::strncasecmp(text.data(), word.data(), word.size()) == 0;
  };
  if (is("on") || is("true")) return 1;
  if (is("off") || is("false")) return 0;
  return std::nullopt;
}

bool is_whole_number(std::string_view terminated, Decimal& number) {
  return number.scan(terminated.data()) == terminated.data() + terminated.size();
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

// Of two spellings of one default name, the same one wins in whichever order they come.
bool is_better_spelling(const Field& field, const Field& other, std::string_view exact) {
  return other.path != exact && (field.path == exact || field.path < other.path);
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
  if (&field != &tree_->ignored()) {
    *expected = &field;
    expected = &field.next;
  }
  return field;
}

inline bool RecordScanner::scan_value(ondemand::value& value, Field& field, int depth) {
  const std::string_view token = value.raw_json_token();
  // Read through the pointer: at the end of the input the token is empty, and padding follows.
  const char first = *token.data();
  if (first == '"' && !token.empty()) return scan_text(value, token, field);
  if (first == '-' || (first >= '0' && first <= '9')) return scan_number(token, field);
  return is_opener(first) ? scan_nested(value, field, depth + 1) : scan_literal(token, field);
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

inline bool RecordScanner::scan_text(ondemand::value& value, std::string_view token,
                                     const Field& field) {
  Scalar scalar{.text = trim_end(token), .type = Scalar::Type::text};
  if (scalar.text.size() < 2) return fail(simdjson::UNCLOSED_STRING);
  std::string_view& text = scalar.text = {token.data() + 1, scalar.text.size() - 2};
  if (text_has_escapes_ && text.find('\\') != std::string_view::npos) [[unlikely]] {
    if (!unescape(value, text)) return false;
    scalar.is_numeric =
        is_whole_number(std::string(text.substr(0, longest_name_bytes)), scalar.number) &&
        text.size() <= longest_name_bytes;
  } else {
    if (const auto code = value.get_raw_json_string().error()) return fail(code);
    scalar.is_numeric = is_whole_number(text, scalar.number);
  }

  if (field.slots != 0) keep(field, scalar);
  if ((field.slots & never_readings_) != 0) return true;
  if (scalar.is_numeric) {
    // Text such as the hash 12e4567 only looks like a number.
    if (const double number = scalar.number.to_double(text); std::isfinite(number))
      add_number(field, number);
  } else if (const auto position = switch_position(text)) {
    add_number(field, *position);
  }
  return true;
}

bool RecordScanner::unescape(ondemand::value& value, std::string_view& text) {
  const std::string_view escaped = text;
  if (value.get_string().get(text) == simdjson::SUCCESS && simdjson::validate_utf8(text))
    return true;
  if (!escapes_are_well_formed(escaped)) return fail(simdjson::STRING_ERROR);
  spoil("a string has half of a surrogate pair");
  text = {};
  return true;
}

inline bool RecordScanner::scan_number(std::string_view token, const Field& field) {
  Scalar scalar{.text = trim_end(token), .type = Scalar::Type::number, .is_numeric = true};
  if (!is_whole_number(scalar.text, scalar.number)) return fail_on_token(token);
  if (field.slots != 0) keep(field, scalar);
  if ((field.slots & never_readings_) != 0) return true;
  const double number = scalar.number.to_double(scalar.text);
  if (std::isfinite(number)) {
    add_number(field, number);
  } else {
    spoil(fmt::format("{}: {} is too large for a number", field.path, scalar.show()));
  }
  return true;
}

bool RecordScanner::scan_literal(std::string_view token, const Field& field) {
  const Scalar scalar{.text = trim_end(token), .type = Scalar::Type::boolean};
  if (scalar.text == "null") return true;
  if (scalar.text != "true" && scalar.text != "false") return fail_on_token(token);
  if (field.slots != 0) keep(field, scalar);
  if ((field.slots & never_readings_) == 0) add_number(field, scalar.text == "true" ? 1 : 0);
  return true;
}

inline void RecordScanner::keep(const Field& field, const Scalar& value) {
  Record& record = *record_;
  const bool is_naming = value.type <= Scalar::Type::number && !value.text.empty();
  for (Slots left = field.slots; left != 0; left &= left - 1) {
    const int slot = std::countr_zero(left);
    const Slots bit = Slots{1} << slot;
    Record::Found& found = record.found[slot];
    if ((record.present & bit) != 0 && found.field != &field &&
        !is_better_spelling(field, *found.field, roles_.name_of(slot))) [[unlikely]] {
      continue;
    }
    found = {value, &field};
    record.present |= bit;
    record.naming = is_naming ? record.naming | bit : record.naming & ~bit;
  }
}

inline void RecordScanner::add_number(const Field& field, double value) {
  if (&field != &tree_->ignored()) {
    record_->numbers.push_back({&field, value});
  } else if (record_->problem.empty()) {
    spoil(fmt::format("a number's key is longer than {} bytes", longest_name_bytes));
  }
}

void RecordScanner::spoil(std::string problem) {
  if (record_->problem.empty()) record_->problem = std::move(problem);
}

bool RecordScanner::fail_on_token(std::string_view token) {
  const Scalar shown{.text = trim_end(token), .type = Scalar::Type::number};
  if (shown.text.empty() || shown.text == "," || is_closer(shown.text[0]))
    return fail("broken JSON: a value is missing");
  return fail(fmt::format("broken JSON: {} is not a JSON value", shown.show()));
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
