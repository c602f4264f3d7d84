#include "protocols/json/record_scanner.hpp"

#include <fmt/format.h>

namespace tidemark {
namespace {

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

// The field will be expected there the next time. Returns where its own successor is kept.
Field** expect(Field& field, Field** place) {
  if (field.is_ignored) return place;
  *place = &field;
  return &field.next;
}

}  // namespace

RecordScanner::RecordScanner(const FieldRoles& roles, JsonIndex& index)
    : roles_(roles), index_(index), filler_(roles), tree_(std::make_shared<FieldTree>(roles)) {}

// The first three are forced inline, as the filler is.
[[gnu::always_inline]] inline bool RecordScanner::scan_text(std::string_view token,
                                                            const Field& field) {
  std::string_view text(token.data() + 1, token.size() - 2);
  if (!index_.is_plain(text)) [[unlikely]] {
    const auto unescaped = unescape(text);
    if (!unescaped) return false;
    text = *unescaped;
  }
  filler_.add_text(field, text);
  return true;
}

[[gnu::always_inline]] inline bool RecordScanner::scan_number(std::string_view token,
                                                              const Field& field) {
  Decimal number;
  if (!number.scan(token)) return fail_on_token(token);
  filler_.add_number(field, token, number);
  return true;
}

[[gnu::always_inline]] inline Token RecordScanner::scan_value(Token at, Field& field, int depth) {
  if (at >= index_.end()) return fail(JsonIndex::cut_short);
  const std::string_view token = index_.between(at, at + 1);
  if (token[0] == '"') return scan_text(token, field) ? at + 1 : nullptr;
  if (token[0] == '-' || Decimal::is_digit(token[0]))
    return scan_number(token, field) ? at + 1 : nullptr;
  if (is_opener(token[0])) return scan_nested(at, field, depth + 1);
  return scan_literal(token, field) ? at + 1 : nullptr;
}

void RecordScanner::renew_tree() { tree_ = std::make_shared<FieldTree>(roles_); }

Token RecordScanner::check(Token at, int depth) {
  filler_.begin(discarded_);
  return scan_value(at, tree_->ignored(), depth);
}

Token RecordScanner::scan_object(Token at, Field& parent, int depth) {
  const char* const text = index_.text();
  Field** expected = &parent.first;
  return for_each_in(at, '}', [&](Token key) __attribute__((always_inline)) -> Token {
    Field* field = *expected;
    if (field != nullptr && field->key.is_at(text + *key) && text[key[1]] == ':') [[likely]] {
      expected = &field->next;
    } else {
      field = find_member(parent, key);
      if (field == nullptr) return nullptr;
      expected = expect(*field, expected);
    }
    ++filler_.record().fields;
    return scan_value(key + 2, *field, depth);
  });
}

Token RecordScanner::scan_array(Token at, Field& parent, int depth) {
  Field** expected = &parent.first;
  std::int64_t position = 0;
  return for_each_in(at, ']', [&](Token element) {
    Field* field = *expected;
    if (field == nullptr || field->position != position) {
      field = &child(parent, fmt::format_int(position).c_str());
      field->position = position;
    }
    expected = expect(*field, expected);
    ++filler_.record().fields;
    ++position;
    return scan_value(element, *field, depth);
  });
}

// Only brackets are counted here: the list is checked when its records are read. Null, with no
// error, for an array that holds values but no object.
Token RecordScanner::pass_over_list(Token at, Slots slots, int depth) {
  const char* const text = index_.text();
  if (text[at[1]] == ']') filler_.record().has_empty_list = true;
  bool has_object = false;
  int open = 0;
  for (Token next = at; next < index_.end(); ++next) {
    // With this bit set, a square bracket is a curly one.
    const char character = static_cast<char>(text[*next] | 0x20);
    if (character == '{') {
      has_object = has_object || (open == 1 && text[*next] == '{');
      ++open;
    } else if (character == '}' && --open == 0) {
      if (!has_object) break;
      filler_.record().lists.push_back({at, next + 1, slots, depth});
      return next + 1;
    }
  }
  return nullptr;
}

Token RecordScanner::scan_nested(Token at, Field& field, int depth) {
  if (depth > most_nesting_levels)
    return fail(fmt::format("nested more than {} levels deep", most_nesting_levels));
  filler_.keep(field, {});
  if (index_.text()[*at] == '{') return scan_object(at, field, depth);
  const Slots list = field.slots & list_slots_;
  const Token after_list = list != 0 ? pass_over_list(at, list, depth) : nullptr;
  return after_list != nullptr ? after_list : scan_array(at, field, depth);
}

Field* RecordScanner::find_member(const Field& parent, Token key) {
  const char* const text = index_.text();
  if (text[key[0]] != '"' || text[key[1]] != ':') {
    fail_on_punctuation(key);
    return nullptr;
  }
  const std::string_view quoted = index_.between(key, key + 1);
  Field*& guess = tree_->guess(parent, quoted);
  if (guess != nullptr && guess->parent == &parent && guess->key.is_at(quoted.data())) return guess;
  const auto name = unescape(quoted.substr(1, quoted.size() - 2));
  return name ? guess = &child(parent, *name) : nullptr;
}

Field& RecordScanner::child(const Field& parent, std::string_view key) {
  const bool has_too_many = filler_.record().fields > most_fields_per_record;
  return has_too_many ? tree_->ignored() : tree_->child(parent, key);
}

std::optional<std::string_view> RecordScanner::unescape(std::string_view escaped) {
  if (!index_.has_escape(escaped)) return escaped;
  if (const auto text = index_.unescape(escaped)) return text;
  if (!escapes_are_well_formed(escaped)) {
    fail("broken JSON: a string has a bad escape");
    return std::nullopt;
  }
  filler_.spoil("a string has half of a surrogate pair");
  return escaped;
}

bool RecordScanner::scan_literal(std::string_view token, const Field& field) {
  if (token == "null") return true;
  if (token != "true" && token != "false") return fail_on_token(token);
  filler_.add_boolean(field, token == "true");
  return true;
}

bool RecordScanner::fail_on_token(std::string_view token) {
  if (token == "," || is_closer(token[0])) {
    fail("broken JSON: a value is missing");
  } else {
    fail(fmt::format("broken JSON: {} is not a JSON value", show_token(token)));
  }
  return false;
}

Token RecordScanner::fail_on_punctuation(Token at) {
  if (at >= index_.end()) return fail(JsonIndex::cut_short);
  return fail(fmt::format(
      "broken JSON: a comma, colon, quoted key or bracket is missing or out of place at {}",
      show_token(index_.between(at, at + 1))));
}

Token RecordScanner::fail(std::string_view message) {
  error_ = message;
  return nullptr;
}

void keep_json(const JsonIndex& index, Token at, Token after, Record& record) {
  record.json.clear();
  auto list = record.lists.begin();
  for (; at < after; ++at) {
    record.json += index.between(at, at + 1);
    if (list != record.lists.end() && at == list->at) at = list++->after - 2;
  }
}

}  // namespace tidemark
