#include "protocols/json/value_parser.hpp"

#include <fmt/format.h>

#include "pipeline/text.hpp"

namespace tidemark {
namespace {

bool ends_with_closer(std::string_view text) {
  text = trim_end(text);
  return !text.empty() && is_closer(text.back());
}

}  // namespace

ValueParser::ValueParser(const ReadOptions& options)
    : options_(options),
      roles_(options),
      scanner_(roles_, index_),
      decoder_(options, roles_),
      archive_(options, index_, scanner_, decoder_) {}

void ValueParser::begin_text(const Origin& origin, BatchBuilder& out) {
  kind_ = origin.kind;
  out_ = &out;
  decoder_.begin_text(origin, out);
  out.begin_upload();
  list_overflowed_ = false;
  size_limit_ = out.size_bytes() + options_.max_decoded_bytes();
}

// The steps of each value are forced inline: for a short record, calls cost as much as they do.
[[gnu::always_inline]] inline Token ValueParser::read_object(Token at, const Record* envelope,
                                                             int depth) {
  Record& record = envelope == nullptr ? outer_ : inner_;
  const Token after = scanner_.scan(at, record, depth, envelope == nullptr);
  if (after == nullptr) return nullptr;
  if (options_.reads_archives && envelope == nullptr &&
      record.first_of(roles_.slots_of(Role::generation)) != nullptr) {
    const auto problem = archive_.read(at, depth, *out_);
    if (problem && !problem->empty()) add_invalid(*problem, index_.between(at, after));
    if (problem) return after;
  }
  if (options_.keeps_originals) keep_json(index_, at, after, record);
  if (!record.lists.empty() || (record.has_empty_list && !decoder_.has_readings(record))) {
    return read_envelope(index_.between(at, after)) ? after : nullptr;
  }
  if (!decoder_.decode(record, envelope))
    add_invalid(decoder_.problem(), index_.between(at, after),
                decoder_.device_of(record, envelope));
  return after;
}

[[gnu::always_inline]] inline void ValueParser::begin_value() {
  if (kind_ == Origin::Kind::request) return;
  out_->begin_upload();
  size_limit_ = out_->size_bytes() + options_.max_decoded_bytes();
  decoder_.arrival = {};
}

[[gnu::always_inline]] inline void ValueParser::end_value(const BatchBuilder::Mark& start) {
  Batch& batch = out_->batch();
  if (kind_ == Origin::Kind::replay && batch.runs.size() > start.runs) {
    batch.upload_clocks.push_back({.wall = decoder_.arrival.time.value_or(long_ago)});
  }
}

[[gnu::always_inline]] inline Token ValueParser::read_value(Token at) {
  index_.forget_unescaped();
  const char opener = index_.text()[*at];
  if (opener == '{') return read_object(at, nullptr, 1);
  return opener == '[' ? read_list(at, nullptr, 1) : scanner_.fail(JsonIndex::cut_short);
}

ValueParser::Result ValueParser::read(std::string_view text, std::size_t window_bytes) {
  const bool is_whole = text.size() <= window_bytes && ends_with_closer(text);
  if (const auto problem = index_.build(text.substr(0, window_bytes), is_whole)) {
    scanner_.fail(*problem);
    return {0, problem != JsonIndex::cut_short};
  }
  std::size_t consumed = 0;
  for (Token at = index_.begin(); at < index_.end();) {
    begin_value();
    const auto start = out_->mark();
    Token after = read_value(at);
    if (kind_ == Origin::Kind::replay && after != nullptr && decoder_.arrival.moved_after_use) {
      out_->roll_back(start);
      after = read_value(at);
    }
    const std::size_t end = after != nullptr ? after[-1] + 1 : 0;
    if (after != nullptr && !may_follow_value(text.substr(end))) {
      after = scanner_.fail("broken JSON: other text follows the value on its line");
    }
    if (after == nullptr || end - *at > options_.max_body_bytes) {
      out_->roll_back(start);
      return {consumed, true};
    }
    end_value(start);
    consumed = end;
    at = after;
    if (kind_ == Origin::Kind::request && overflowed()) break;
  }
  if (consumed < text.size()) scanner_.fail(JsonIndex::cut_short);
  return {consumed, false};
}

void ValueParser::reject(std::string_view value, std::string_view why) {
  begin_value();
  const auto start = out_->mark();
  add_invalid(why, value);
  end_value(start);
}

Token ValueParser::read_list(Token at, const Record* envelope, int depth) {
  return scanner_.for_each_in(at, ']', [&](Token element) {
    const bool is_object = index_.text()[*element] == '{' && element < index_.end();
    const Token after =
        is_object ? read_object(element, envelope, depth + 1) : scanner_.check(element, depth);
    if (!is_object && after != nullptr)
      add_invalid("a record must be a JSON object", index_.between(element, after));
    if (out_->size_bytes() <= size_limit_) return after;
    list_overflowed_ = true;
    return scanner_.fail(fmt::format("it holds more than {} of readings; send less at a time",
                                     describe_bytes(options_.max_decoded_bytes())));
  });
}

// What an envelope lends may stand after its records, so these are read last.
bool ValueParser::read_envelope(std::string_view raw) {
  // The envelope's fields must outlive any new tree that its records cause.
  const std::shared_ptr<FieldTree> tree = scanner_.tree();
  decoder_.note_arrival(outer_);
  Slots filled = 0;
  for (const Record::List& list : outer_.lists) filled |= list.slots;
  for (const auto& [at, after, slots, depth] : outer_.lists) {
    const bool is_first_choice = (slots & filled & -filled) != 0;
    if ((is_first_choice ? read_list(at, &outer_, depth) : scanner_.check(at, depth - 1)) ==
        nullptr)
      return false;
  }
  if (!decoder_.decode_envelope(outer_))
    add_invalid(decoder_.problem(), raw, decoder_.device_of(outer_, nullptr));
  return true;
}

void ValueParser::add_invalid(std::string_view message, std::string_view raw,
                              std::string_view device) {
  out_->add_invalid(message, valid_prefix(raw, longest_raw_bytes),
                    device.empty() ? decoder_.device_of_text() : device);
}

}  // namespace tidemark
