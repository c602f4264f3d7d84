#include "protocols/influx/line_protocol_reader.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <map>

#include "pipeline/text.hpp"

namespace tidemark {
namespace {

ReadOptions for_lines(ReadOptions options) {
  // No key can have this name, so only the reader fills these slots.
  const FieldList keyless{{"\n"}, false};
  if (options.device.is_default) options.device = keyless;
  options.name = options.time = keyless;
  options.records.names.clear();
  return options;
}

Scalar as_text(std::string_view text) { return {.text = text, .type = Scalar::Type::text}; }

// Files that are joined each bring their own byte-order mark.
const char* skip_to_line(const char* at, const char* end) {
  while (at < end) {
    if (*at == '\n' || *at == ' ' || *at == '\t' || *at == '\r') {
      ++at;
    } else if (*at == '#') {
      at = std::find_if(at, end, [](char next) { return next == '\n' || next == '\r'; });
    } else if (std::string_view(at, end).starts_with(byte_order_mark)) {
      at += byte_order_mark.size();
    } else {
      break;
    }
  }
  return at;
}

}  // namespace

std::optional<Precision> Precision::parse(std::string_view text) {
  using enum TimeUnit;
  static const std::map<std::string_view, Precision> known{
      {"", {nanoseconds}},   {"n", {nanoseconds}},   {"ns", {nanoseconds}},
      {"u", {microseconds}}, {"us", {microseconds}}, {"ms", {milliseconds}},
      {"s", {seconds}},      {"m", {seconds, 60}},   {"h", {seconds, 3600}}};
  const auto found = known.find(text);
  return found == known.end() ? std::nullopt : std::optional(found->second);
}

LineProtocolReader::LineProtocolReader(const ReadOptions& options)
    : options_(for_lines(options)),
      roles_(options_),
      tags_are_device_(options.device.is_default),
      needs_tags_(!tags_are_device_ || !options.columns.empty()) {
  start_tree();
}

bool LineProtocolReader::read(std::span<char> body, Precision precision, const Origin& origin,
                              BatchBuilder& out) {
  options_.time_unit = precision.unit;
  time_multiple_ = precision.multiple;
  has_default_device_ = !origin.device.empty() || !options_.default_device.empty();
  is_all_utf8_ = simdjson::validate_utf8(body.data(), body.size());
  const auto start = out.mark();
  const std::size_t size_limit = out.size_bytes() + options_.max_decoded_bytes();
  out.begin_upload();
  decoder_.begin_text(origin, out);

  // With a line feed at the end, no loop needs another test.
  char* const end = body.data() + body.size();
  const char borrowed = std::exchange(*end, '\n');
  parser_.begin_text(end);
  const char* at = body.data();
  while ((at = skip_to_line(at, end)) < end && out.size_bytes() <= size_limit)
    at = read_line(at, out);
  *end = borrowed;

  if (out.size_bytes() <= size_limit) return true;
  out.roll_back(start);
  return false;
}

const char* LineProtocolReader::read_line(const char* at, BatchBuilder& out) {
  const auto reject = [&](const char* end, std::string_view why, std::string_view device = {}) {
    out.add_invalid(why, valid_prefix({at, end}, longest_raw_bytes), device);
    return end;
  };
  const char* const parsed = parser_.parse(at);
  const char* const end = parsed != nullptr ? parsed : parser_.skip(at);
  if (!is_all_utf8_ && !simdjson::validate_utf8(at, end - at))
    return reject(end, "the line is not UTF-8");
  if (parsed == nullptr) return reject(end, parser_.problem());

  const Line& line = parser_.line();
  if (tree_->is_overgrown()) [[unlikely]]
    start_tree();
  if (line.tags_serial != envelope_serial_ || line.tags.empty()) fill_envelope(line);
  fill_record(line);
  if (options_.keeps_originals) keep_json(line);
  if (decoder_.decode(record_, &envelope_)) return end;
  return reject(end, decoder_.problem(), decoder_.device_of(record_, &envelope_));
}

void LineProtocolReader::fill_envelope(const Line& line) {
  envelope_serial_ = line.tags_serial;
  filler_.begin(envelope_);
  if (needs_tags_) {
    for (const Line::Tag& tag : line.tags)
      filler_.keep(field_for(tag.key, next_tag_), as_text(tag.value));
  }
  if (!tags_are_device_) return;
  std::string_view device = line.tag_set;
  if (device.empty() && !has_default_device_) device = line.measurement;
  if (device.size() > longest_name_bytes) [[unlikely]] {
    const std::string hash = fmt::format("#{:016x}", hash_of(device));
    device = short_tag_set_ = valid_prefix(device, longest_name_bytes - hash.size()) + hash;
  }
  filler_.keep(tag_set_, as_text(device));
}

[[gnu::always_inline]] inline void LineProtocolReader::fill_record(const Line& line) {
  filler_.begin(record_);
  record_.fields = line.fields.size();
  filler_.keep(measurement_, as_text(line.measurement));
  if (!line.timestamp.text.empty()) {
    Scalar time = line.timestamp;
    // A product that overflows is beyond the year 9999 either way.
    if (__builtin_mul_overflow(time.number.digits, time_multiple_, &time.number.digits))
      time.number.digits = std::numeric_limits<std::uint64_t>::max();
    filler_.keep(timestamp_, time);
  }
  for (const auto& [key, value] : line.fields) {
    const Field& field = field_for(key, next_field_);
    if (value.type == Scalar::Type::number) {
      filler_.add_number(field, value.text, value.number);
    } else if (value.type == Scalar::Type::text) {
      filler_.add_text(field, value.text);
    } else {
      filler_.add_boolean(field, value.text == "true");
    }
  }
}

// In the shape that gives the same readings when an archive of it is replayed.
void LineProtocolReader::keep_json(const Line& line) {
  const auto add_key = [&](std::string_view key) -> JsonWriter& {
    return json_.raw(json_.view().size() > 1 ? "," : "").text(key).raw(":");
  };
  json_.clear();
  json_.raw("{");
  for (const Line::Tag& tag : line.tags) add_key(tag.key).text(tag.value);
  envelope_.json = json_.raw("}").view();

  json_.clear();
  json_.raw("{");
  constexpr std::string_view name_key = "metric";
  if (std::ranges::count(line.fields, name_key, &Line::Field::key) == 0)
    add_key(name_key).text(line.measurement);
  for (const auto& [key, value] : line.fields) {
    value.type == Scalar::Type::text ? add_key(key).text(value.text) : add_key(key).raw(value.text);
  }
  record_.json = json_.raw("}").view();
}

// Keys come in much the same order each time, also from one line to the next.
inline const Field& LineProtocolReader::field_for(std::string_view key, Field**& expected) {
  Field* field = *expected;
  if (field == nullptr || !same_text(field->path, key)) [[unlikely]] {
    field = &tree_->child(tree_->root(), key);
    if (field->is_ignored) return *field;
    *expected = field;
  }
  expected = &field->next;
  return *field;
}

void LineProtocolReader::start_tree() {
  tree_ = std::make_unique<FieldTree>(roles_);
  next_tag_ = &tree_->root().next;
  next_field_ = &tree_->root().first;
  envelope_serial_ = 0;
}

}  // namespace tidemark
