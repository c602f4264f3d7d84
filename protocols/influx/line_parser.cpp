#include "protocols/influx/line_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "pipeline/hash.hpp"
#include "pipeline/number_in.hpp"
#include "protocols/json/padding.hpp"
#include "protocols/json/read_options.hpp"

namespace tidemark {
namespace {

// What ends a name unless a backslash comes before it. Any other backslash is itself.
constexpr std::string_view measurement_stops = ", ";
constexpr std::string_view key_stops = ", =";

// The next byte that is a comma or below it, as white space is, or one of `others`. It looks at
// eight at a time: subtracting borrows into the top bit of the first byte that is too small.
[[gnu::always_inline]] inline const char* find_punctuation(const char* at, auto... others) {
  constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
  const auto below = [](std::uint64_t word, char limit) {
    return (word - limit * each_byte) & ~word & 0x80 * each_byte;
  };
  for (std::uint64_t word = 0;; at += sizeof word) {
    std::memcpy(&word, at, sizeof word);
    const std::uint64_t found = (below(word, ',' + 1) | ... | below(word ^ others * each_byte, 1));
    if (found != 0) return at + std::countr_zero(found) / 8;
  }
}

bool is_blank(char character) { return character == ' ' || character == '\t' || character == '\r'; }
bool ends_value(char character) {
  return character <= ',' && (character == ',' || character == '\n' || is_blank(character));
}

const char* skip_blanks(const char* at) {
  while (is_blank(*at)) ++at;
  return at;
}

[[gnu::always_inline]] inline std::string_view scan_token(const char* at) {
  const char* end = find_punctuation(at);
  while (!ends_value(*end)) end = find_punctuation(end + 1);
  return {at, end};
}

}  // namespace

void LineParser::begin_text(const char* end) {
  end_ = end;
  written_tags_ = {};
}

[[gnu::always_inline]] inline const char* LineParser::scan_name(const char* at,
                                                                std::string_view stops,
                                                                std::string_view& name) {
  const auto is_stop = [&](char character) {
    return character == ',' || character == ' ' || (character == '=' && stops.ends_with('='));
  };
  bool has_escape = false;
  const char* end = at;
  for (;; ++end) {
    end = find_punctuation(end, '=', '\\');
    if (is_stop(*end) || *end == '\n') break;
    if (*end == '\\' && is_stop(end[1])) {
      has_escape = true;
      ++end;
    }
  }
  name = has_escape ? unescape({at, end}, stops) : std::string_view(at, end);
  return end;
}

[[gnu::always_inline]] inline const char* LineParser::parse_field(const char* at) {
  Line::Field& field = line_.fields.emplace_back();
  at = scan_name(at, key_stops, field.key);
  if (*at != '=' || field.key.empty()) return fail(field.key, "is not a field, as in KEY=VALUE");
  if (*++at == '"') return parse_string(at, field.value);

  const std::string_view token = scan_token(at);
  const bool is_marked = token.ends_with('i') || (token.ends_with('u') && *at != '-');
  const std::string_view digits = token.substr(0, token.size() - (is_marked ? 1 : 0));
  Decimal number;
  if (!number.scan(digits) || (is_marked && !number.is_integer)) [[unlikely]]
    return parse_rare_value(token, field.value) ? token.end() : nullptr;
  field.value = {digits, number, Scalar::Type::number};
  return token.end();
}

[[gnu::always_inline]] inline const char* LineParser::parse_timestamp(const char* at) {
  line_.timestamp.text = {};
  if (*at == '\n') return at;
  const char* end = find_punctuation(at);
  while (*end != '\n') end = find_punctuation(end + 1);
  std::string_view token(at, end);
  while (is_blank(token.back())) token.remove_suffix(1);
  Decimal number;
  if (!number.scan(token) || !number.is_integer) {
    const bool has_return =
        std::string_view(at - 1, token.end()).find('\r') != std::string_view::npos;
    return fail(token, has_return
                           ? "has a carriage return, but only a line feed ends a line"
                           : "is not a timestamp; a space in a name needs a backslash before it");
  }
  line_.timestamp = {token, number, Scalar::Type::number};
  return end;
}

const char* LineParser::parse(const char* at) {
  if (!unescaped_.empty()) [[unlikely]] {
    unescaped_.clear();
    written_tags_ = {};
  }
  at = scan_name(at, measurement_stops, line_.measurement);
  if (line_.measurement.empty()) return fail(",", "comes where the measurement should");
  if (*line_.measurement.data() == '{') return fail(line_.measurement, "is JSON, for /v1/events");

  // A device's lines mostly come together. These end with their space.
  const std::size_t size = written_tags_.size();
  const bool has_same_tags = size > 0 && size <= static_cast<std::size_t>(end_ - at) &&
                             same_text({at, size}, written_tags_);
  at = has_same_tags ? at + size : parse_tags(at);
  if (at == nullptr) return nullptr;
  at = skip_blanks(at);
  if (*at == '\n') return fail(line_.measurement, "has no fields");

  line_.fields.clear();
  for (at = parse_field(at); at != nullptr && *at == ','; at = parse_field(at + 1)) {
    if (line_.fields.size() > most_fields_per_record) return fail_on_size();
  }
  return at == nullptr ? nullptr : parse_timestamp(skip_blanks(at));
}

const char* LineParser::parse_tags(const char* at) {
  const char* const begin = at;
  written_tags_ = {};
  line_.tags.clear();
  ++line_.tags_serial;
  bool is_sorted = true;
  while (*at == ',') {
    if (line_.tags.size() > most_fields_per_record) return fail_on_size();
    Line::Tag tag;
    const char* const start = at + 1;
    at = scan_name(start, key_stops, tag.key);
    if (*at == '=') at = scan_name(at + 1, key_stops, tag.value);
    if (tag.key.empty() || tag.value.empty() || *at == '=')
      return fail(scan_token(start), "is not a tag, as in KEY=VALUE");
    tag.written = {start, at};
    is_sorted = is_sorted && (line_.tags.empty() || line_.tags.back().key < tag.key);
    line_.tags.push_back(tag);
  }
  line_.tag_set = {std::min(begin + 1, at), at};
  if (!is_sorted && !sort_tags()) return nullptr;
  if (*at == ' ') written_tags_ = {begin, at + 1};
  return at;
}

bool LineParser::sort_tags() {
  std::ranges::sort(line_.tags, {}, &Line::Tag::key);
  const auto twin = std::ranges::adjacent_find(line_.tags, {}, &Line::Tag::key);
  if (twin != line_.tags.end()) return fail(twin->key, "is the key of two tags") != nullptr;
  sorted_tags_.clear();
  for (const Line::Tag& tag : line_.tags) sorted_tags_.append(1, ',').append(tag.written);
  line_.tag_set = std::string_view(sorted_tags_).substr(1);
  return true;
}

const char* LineParser::parse_string(const char* at, Scalar& value) {
  const char* const closing = closing_quote(at);
  if (closing == nullptr) return fail(line_.fields.back().key, "has a string that is not closed");
  const std::string_view text(at + 1, closing);
  value = {.text = text.find('\\') == std::string_view::npos ? text : unescape(text, "\"\\"),
           .type = Scalar::Type::text};
  return closing + 1;
}

// Booleans, and numbers such as `.5` and `007` that JSON does not allow.
bool LineParser::parse_rare_value(std::string_view token, Scalar& value) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, token) != words.end();
  };
  const bool is_true = is_one_of({"t", "T", "true", "True", "TRUE"});
  if (is_true || is_one_of({"f", "F", "false", "False", "FALSE"})) {
    value = {.text = is_true ? "true" : "false", .type = Scalar::Type::boolean};
    return true;
  }
  const bool is_marked =
      token.ends_with('i') && token.find_first_of(".eE") == std::string_view::npos;
  const auto number = number_in(token.substr(0, token.size() - (is_marked ? 1 : 0)));
  if (!number) {
    return fail(token, "is not a finite number, a boolean or a string in quotes") != nullptr;
  }
  const std::string_view digits = unescape(fmt::to_string(*number), "");
  value = {.text = digits, .type = Scalar::Type::number};
  return value.number.scan(digits);
}

// Null if the string does not end a field.
const char* LineParser::closing_quote(const char* opening) const {
  const char* at = opening + 1;
  while (at < end_ && *at != '"') at += *at == '\\' ? 2 : 1;
  return at < end_ && ends_value(at[1]) ? at : nullptr;
}

// A string may hold line feeds, and what follows them must not pass for lines.
const char* LineParser::skip(const char* at) const {
  for (bool strings_are_whole = true; *at != '\n'; ++at) {
    if (!strings_are_whole || at[0] != '=' || at[1] != '"') continue;
    const char* const closing = closing_quote(at + 1);
    strings_are_whole = closing != nullptr;
    if (strings_are_whole) at = closing;
  }
  return at;
}

// Padded, as it may yet be read as a number.
std::string_view LineParser::unescape(std::string_view text, std::string_view escapable) {
  std::string& plain = unescaped_.emplace_back();
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_escape = text[at] == '\\' && at + 1 < text.size() &&
                           escapable.find(text[at + 1]) != std::string_view::npos;
    plain += text[is_escape ? ++at : at];
  }
  const std::size_t size = plain.size();
  return std::string_view(plain.append(padding_bytes, '\0')).substr(0, size);
}

const char* LineParser::fail_on_size() {
  return fail(line_.measurement,
              fmt::format("has more than {} fields or tags", most_fields_per_record));
}

const char* LineParser::fail(std::string_view subject, std::string_view problem) {
  problem_ =
      Scalar{.text = subject, .type = Scalar::Type::text}.show().append(1, ' ').append(problem);
  return nullptr;
}

}  // namespace tidemark
