#include "protocols/json/value_parser.hpp"

#include <fmt/format.h>

#include "pipeline/text.hpp"
#include "protocols/json/characters.hpp"

namespace tidemark {
namespace {

constexpr std::size_t usual_capacity_bytes = 256 * KiB;

// When a value is cut short, On-Demand takes the byte after its input for the next token, and walks
// on beyond its index if that byte fits. While it reads, such a byte is hidden.
class Fence {
 public:
  explicit Fence(std::string_view window)
      : place_(const_cast<char*>(window.data() + window.size())), hidden_(*place_) {
    if (hidden_ == ',' || hidden_ == ':' || is_closer(hidden_)) *place_ = '\0';
  }
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence() { *place_ = hidden_; }

 private:
  char* place_;
  char hidden_;
};

}  // namespace

ValueParser::ValueParser(const ReadOptions& options)
    : options_(options), roles_(options), scanner_(roles_), decoder_(options, roles_) {}

void ValueParser::begin_text(const Origin& origin, BatchBuilder& out) {
  kind_ = origin.kind;
  out_ = &out;
  decoder_.begin_text(origin, out);
  out.begin_upload();
  list_overflowed_ = false;
  size_limit_ = out.batch().size_bytes() + options_.max_decoded_bytes();
}

ValueParser::Result ValueParser::read(std::string_view text, std::size_t window_bytes) {
  const std::string_view window = text.substr(0, window_bytes);
  const Fence fence(window);
  // An envelope's keys are unescaped twice, into a buffer that follows the capacity. A capacity
  // beyond the window also keeps simdjson from starting a thread.
  const auto capacity = std::max({2 * window.size(), usual_capacity_bytes, parser_.capacity()});
  ondemand::document_stream stream;
  if (const auto code = parser_.iterate_many(window.data(), window.size(), capacity).get(stream)) {
    return {0, !scanner_.fail(code)};
  }
  scanner_.begin_text(window);

  std::size_t consumed = 0;
  for (auto next = stream.begin(); next != stream.end(); ++next) {
    ondemand::document_reference document;
    if (const auto code = (*next).get(document)) return {consumed, !scanner_.fail(code)};
    document_ = &document;
    values_end_ = window.data() + window.size() - stream.truncated_bytes();
    const char* begin = window.data() + next.current_index();

    begin_value();
    const auto start = out_->mark();
    bool whole = read_document(document, begin);
    if (whole && decoder_.arrival.moved_after_use && kind_ == Origin::Kind::replay) {
      out_->roll_back(start);
      document.rewind();
      whole = read_document(document, begin);
    }
    const std::string_view value = whole ? text_since(begin) : std::string_view{};
    const auto end = static_cast<std::size_t>(begin - text.data()) + value.size();
    if (whole && !(is_closer(value.back()) && may_follow_value(text.substr(end)))) {
      whole = scanner_.fail("broken JSON: other text follows the value on its line");
    }
    if (!whole || value.size() > options_.max_body_bytes) {
      out_->roll_back(start);
      return {consumed, true};
    }
    end_value(start);
    consumed = end;
    if (kind_ == Origin::Kind::request && overflowed()) break;
  }
  if (consumed < text.size()) scanner_.fail(simdjson::EMPTY);
  return {consumed, false};
}

void ValueParser::reject(std::string_view value, std::string_view why) {
  begin_value();
  const auto start = out_->mark();
  add_invalid(why, value);
  end_value(start);
}

void ValueParser::shrink() {
  if (parser_.capacity() > usual_capacity_bytes) parser_ = ondemand::parser();
}

void ValueParser::begin_value() {
  if (kind_ == Origin::Kind::request) return;
  out_->begin_upload();
  size_limit_ = out_->batch().size_bytes() + options_.max_decoded_bytes();
  decoder_.arrival = {};
}

void ValueParser::end_value(const BatchBuilder::Mark& start) {
  Batch& batch = out_->batch();
  if (kind_ == Origin::Kind::replay && batch.runs.size() > start.runs) {
    batch.upload_clocks.push_back({.wall = decoder_.arrival.time.value_or(long_ago)});
  }
}

bool ValueParser::read_document(ondemand::document_reference& document, const char* begin) {
  if (*begin == '[') {
    ondemand::array list;
    if (const auto code = document.get_array().get(list)) return scanner_.fail(code);
    return read_list(list, nullptr, 1);
  }
  ondemand::object object;
  if (const auto code = document.get_object().get(object)) return scanner_.fail(code);
  return read_object(object, begin, nullptr, 1);
}

bool ValueParser::read_list(ondemand::array& list, const Record* envelope, int depth) {
  for (auto element : list) {
    if (element.error() != simdjson::SUCCESS) return scanner_.fail(element.error());
    ondemand::value& value = element.value_unsafe();
    const std::string_view token = value.raw_json_token();
    if (token.starts_with('{')) {
      ondemand::object object;
      if (const auto code = value.get_object().get(object)) return scanner_.fail(code);
      if (!read_object(object, token.data(), envelope, depth + 1)) return false;
    } else {
      if (!scanner_.check(value, depth)) return false;
      add_invalid("a record must be a JSON object",
                  token.starts_with('[') ? text_since(token.data()) : trim_end(token));
    }
    if (out_->batch().size_bytes() > size_limit_) {
      list_overflowed_ = true;
      return scanner_.fail(fmt::format("it holds more than {} of readings; send less at a time",
                                       describe_bytes(options_.max_decoded_bytes())));
    }
  }
  return true;
}

bool ValueParser::read_object(ondemand::object& object, const char* begin, const Record* envelope,
                              int depth) {
  Record& record = envelope == nullptr ? outer_ : inner_;
  if (!scanner_.scan(object, record, depth, envelope == nullptr)) return false;
  if (record.lists != 0 || (record.empty_lists != 0 && !decoder_.has_readings(record))) {
    return read_envelope(object, begin, depth);
  }
  if (!decoder_.decode(record, envelope)) add_invalid(decoder_.problem(), text_since(begin));
  return true;
}

// What an envelope lends may stand after its records, so these are read in a second pass.
bool ValueParser::read_envelope(ondemand::object& object, const char* begin, int depth) {
  const std::shared_ptr<FieldTree> tree = scanner_.tree();
  decoder_.note_arrival(outer_);
  if (const auto code = object.reset().error()) return scanner_.fail(code);
  const Slots wanted = outer_.lists & -outer_.lists;
  if (!read_lists_in(object, tree->root(), *tree, wanted, depth)) return false;
  if (!decoder_.decode_envelope(outer_)) add_invalid(decoder_.problem(), text_since(begin));
  return true;
}

bool ValueParser::read_lists_in(ondemand::object& object, const Field& parent, FieldTree& tree,
                                Slots wanted, int depth) {
  for (auto result : object) {
    if (result.error() != simdjson::SUCCESS) return scanner_.fail(result.error());
    ondemand::field& member = result.value_unsafe();
    ondemand::value& value = member.value();
    const std::string_view token = value.raw_json_token();
    if (token.empty() || !is_opener(token[0])) continue;
    std::string_view key;
    if (const auto code = member.unescaped_key().get(key)) return scanner_.fail(code);
    const Field& field = tree.find_child(parent, key);

    if (token[0] == '{') {
      ondemand::object nested;
      if (const auto code = value.get_object().get(nested)) return scanner_.fail(code);
      if (!read_lists_in(nested, field, tree, wanted, depth + 1)) return false;
    } else if ((field.slots & wanted) != 0) {
      ondemand::array list;
      if (const auto code = value.get_array().get(list)) return scanner_.fail(code);
      if (!read_list(list, &outer_, depth + 1)) return false;
    } else if (!scanner_.check(value, depth)) {
      return false;
    }
  }
  return true;
}

void ValueParser::add_invalid(std::string_view message, std::string_view raw) {
  out_->add_invalid(message, valid_prefix(raw, longest_raw_bytes));
}

// From `begin` to the end of the object or array that has just been read.
std::string_view ValueParser::text_since(const char* begin) {
  const char* end = nullptr;
  if (document_->current_location().get(end) != simdjson::SUCCESS) end = values_end_;
  return trim_end({begin, std::max(end, begin + 1)});
}

}  // namespace tidemark
