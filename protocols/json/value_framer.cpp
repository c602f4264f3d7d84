#include "protocols/json/value_framer.hpp"

#include "protocols/json/characters.hpp"
#include "protocols/json/read_options.hpp"

namespace tidemark {
namespace {

std::size_t end_of_line(std::string_view text, std::size_t from) {
  return std::min(text.find('\n', from), text.size());
}

// To its closing quote, or else to the end of its line.
std::size_t skip_string(std::string_view text, std::size_t at) {
  for (bool escaped = false; at + 1 < text.size() && text[at + 1] != '\n';) {
    const char character = text[++at];
    if (character == '"' && !escaped) break;
    escaped = character == '\\' && !escaped;
  }
  return at;
}

}  // namespace

std::optional<std::size_t> ValueFramer::find_end(std::string_view text, std::size_t indent,
                                                 bool is_last) {
  if (!is_opener(text.front())) return end_of_line(text, 0);
  if (!in_progress()) indent_ = indent;
  const auto end = scan(text, is_last);
  if (end) *this = {};
  return end;
}

std::optional<std::size_t> ValueFramer::scan(std::string_view text, bool is_last) {
  while (scanned_ < text.size()) {
    if (const auto end = begin_line(text)) return end;
    if (const auto end = scan_line(text)) return end;
  }
  if (!is_last) return std::nullopt;
  return has_elements_ && !has_slipped_ ? text.size() : possible_next_.value_or(text.size());
}

std::optional<std::size_t> ValueFramer::begin_line(std::string_view text) {
  const auto first = text.find_first_not_of(" \t", scanned_);
  if (scanned_ == 0 || first == std::string_view::npos) return std::nullopt;
  if (text[first] == ',') possible_next_.reset();
  if (!is_opener(text[first]) || first - scanned_ > indent_) return std::nullopt;

  const bool could_go_on =
      last_ == ':' || last_ == '[' || (last_ == ',' && (is_listing_ || (arrays_ & 1) != 0));
  if (!could_go_on) {
    // In a listing, one line out of place may be no more than a missing comma.
    const bool ends_in_comma = is_listing_ && text[first] == '{' &&
                               trim_end(text.substr(0, end_of_line(text, first))).ends_with("},");
    const bool is_first_slip =
        is_listing_ && (has_elements_ || !possible_next_) && !std::exchange(has_slipped_, true);
    if (!ends_in_comma && !is_first_slip) return possible_next_.value_or(scanned_);
    possible_next_.reset();
  }
  // Going back from each of endless such lines would take quadratic time.
  if (!possible_next_ || ++lines_since_possible_next_ > most_nesting_levels) {
    lines_since_possible_next_ = 0;
    possible_next_ = scanned_;
    depth_at_possible_next_ = depth_;
  }
  return std::nullopt;
}

std::optional<std::size_t> ValueFramer::scan_line(std::string_view text) {
  const std::size_t begin = scanned_;
  std::size_t at = begin;
  for (; at < text.size() && text[at] != '\n'; ++at) {
    const char character = text[at];
    if (character == '"') at = skip_string(text, at);
    if (is_opener(character)) open(character);
    if (!is_closer(character)) continue;
    if (depth_ > 1) {
      --depth_;
      arrays_ >>= 1;
    } else if (may_follow_value(text.substr(at + 1))) {
      return at + 1;
    } else if (begin == 0) {
      return end_of_line(text, at);
    }
  }
  end_line(trim_end(text.substr(begin, at - begin)));
  scanned_ = at + 1;
  return std::nullopt;
}

void ValueFramer::end_line(std::string_view line) {
  if (line.empty()) return;
  last_ = line.back();
  if (possible_next_ && ((last_ == ',' && is_listing_) || depth_ < depth_at_possible_next_)) {
    possible_next_.reset();
    has_elements_ = depth_ <= depth_at_possible_next_;
    has_slipped_ = false;
  }
  is_listing_ = is_listing_ || last_ == '[';
}

void ValueFramer::open(char bracket) {
  arrays_ = arrays_ << 1 | (bracket == '[' ? 1 : 0);
  ++depth_;
}

}  // namespace tidemark
