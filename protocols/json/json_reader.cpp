#include "protocols/json/json_reader.hpp"

#include "pipeline/text.hpp"
#include "protocols/json/characters.hpp"
#include "protocols/json/value_parser.hpp"

namespace tidemark {
namespace {

// Many values are indexed at once, but one bad quote spoils the index of them all. After an error
// the window starts small again, so that the work that is thrown away stays in proportion.
constexpr std::size_t largest_window_bytes = 64 * KiB;
constexpr std::size_t window_after_error_bytes = 1 * KiB;

// Lines that an unclosed value has held back could otherwise make one huge batch.
constexpr std::size_t stream_step_bytes = 1 * MiB;

std::size_t indent_at(std::string_view text, std::size_t at) {
  std::size_t begin = at;
  while (begin > 0 && (text[begin - 1] == ' ' || text[begin - 1] == '\t')) --begin;
  return at - begin;
}

// Empty if the text might be a JSON object or array.
std::string_view other_format(std::string_view text) {
  if (text.starts_with("\x1F\x8B") || text.starts_with("\x28\xB5\x2F\xFD")) {
    return "this is compressed; send it with a Content-Encoding, or decompress it";
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      (text.size() > 3 &&
       (text[0] == 0 ? text[2] == 0 && text[1] != 0 : text[1] == 0 && text[3] == 0))) {
    return "this is UTF-16; JSON must be UTF-8";
  }
  return is_opener(text[0]) ? "" : "this is not a JSON object or array";
}

}  // namespace

JsonReader::JsonReader(const ReadOptions& options)
    : options_(options), parser_(std::make_unique<ValueParser>(options)) {}

JsonReader::~JsonReader() = default;

bool JsonReader::read_request(std::string_view body, const Origin& origin, BatchBuilder& out) {
  const auto start = out.mark();
  parser_->begin_text(origin, out);
  StreamState state;
  read_values(body, true, state, out, true);
  if (!parser_->overflowed()) return true;
  out.roll_back(start);
  return false;
}

std::size_t JsonReader::read_stream(std::string_view text, bool is_last, StreamState& state,
                                    const Origin& origin, BatchBuilder& out) {
  parser_->begin_text(origin, out);
  std::size_t consumed = 0;
  if (state.skipping) {
    consumed = std::min(text.find("\n{"), text.find("\n["));
    state.skipping = consumed == std::string_view::npos;
    if (state.skipping) return text.size() - (text.ends_with('\n') ? 1 : 0);
  }
  const auto lines = is_last ? text : text.substr(0, text.rfind('\n') + 1);
  consumed +=
      read_values(lines.substr(std::min(consumed, lines.size())), is_last, state, out, false);

  const auto rest = text.substr(consumed);
  // One more byte may be the carriage return of a line that just fits.
  if (state.has_more || rest.size() <= options_.max_body_bytes + 1) return consumed;
  parser_->reject(rest, too_long());
  state = {.framer = {}, .skipping = true};
  return text.size() - (text.ends_with('\n') ? 1 : 0);
}

std::size_t JsonReader::read_values(std::string_view text, bool is_last, StreamState& state,
                                    const BatchBuilder& out, bool is_request) {
  ValueFramer& framer = state.framer;
  const std::size_t enough_bytes =
      out.size_bytes() + std::min<std::uint64_t>(stream_step_bytes, options_.max_decoded_bytes());
  state.has_more = false;
  std::size_t window = largest_window_bytes;
  bool may_take_all = is_request;  // Once, for a value that is larger than any window.
  std::size_t at = skip_space(text, 0);
  for (; at < text.size() && !(is_request && parser_->overflowed()); at = skip_space(text, at)) {
    state.has_more = !is_request && out.size_bytes() > enough_bytes;
    if (state.has_more) break;
    if (window > 0 && !framer.in_progress() && is_opener(text[at])) {
      const auto [consumed, stopped_at_error] = parser_->read(text.substr(at), window);
      at += consumed;
      if (is_request && parser_->overflowed()) break;
      if (consumed > 0) {
        window = stopped_at_error ? 0 : std::min(2 * window, largest_window_bytes);
        continue;
      }
      if (!stopped_at_error && window == largest_window_bytes &&
          std::exchange(may_take_all, false)) {
        window = text.size();
        continue;
      }
    }
    const auto size = framer.find_end(text.substr(at), indent_at(text, at), is_last);
    if (!size) break;
    read_alone(trim_end(text.substr(at, *size)));
    at += *size;
    window = window_after_error_bytes;
  }
  parser_->shrink();
  return at;
}

void JsonReader::read_alone(std::string_view value) {
  if (value.size() > options_.max_body_bytes) {
    parser_->reject(value, too_long());
  } else if (const auto format = other_format(value); !format.empty()) {
    parser_->reject(value, format);
  } else if (const auto consumed = parser_->read(value, value.size()).consumed;
             consumed < value.size()) {
    parser_->reject(value.substr(consumed), parser_->error());
  }
}

std::string JsonReader::too_long() const {
  return "longer than --max-body, which is " + describe_bytes(options_.max_body_bytes);
}

}  // namespace tidemark
