#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tidemark {

// Finds where a top-level value ends when it is broken, or has only partly arrived.
//
// Brackets decide, as long as they balance. When they do not, the next value is taken to begin at a
// line that opens a bracket and is indented no deeper than the first. If the broken value could go
// on with such a line, as after a colon, that is settled by what follows the line.
class ValueFramer {
 public:
  // `text` begins at the value and, unless `is_last`, ends with a line. Returns the value's length,
  // or nothing if more is needed: call again then with the same text, extended.
  std::optional<std::size_t> find_end(std::string_view text, std::size_t indent, bool is_last);

  [[nodiscard]] bool in_progress() const { return scanned_ > 0; }

 private:
  std::optional<std::size_t> scan(std::string_view text, bool is_last);
  std::optional<std::size_t> begin_line(std::string_view text);
  std::optional<std::size_t> scan_line(std::string_view text);
  void end_line(std::string_view line);
  void open(char bracket);

  std::size_t scanned_ = 0;
  std::size_t indent_ = 0;
  std::size_t depth_ = 0;
  std::uint64_t arrays_ = 0;   // A bit for each open bracket, the innermost lowest.
  char last_ = '\0';           // Of the last line that was not blank.
  bool is_listing_ = false;    // A line ended in `[`, so elements may stand one to a line.
  bool has_elements_ = false;  // A possible next value has proved to be one of them.
  bool has_slipped_ = false;
  std::optional<std::size_t> possible_next_;
  std::size_t depth_at_possible_next_ = 0;
  int lines_since_possible_next_ = 0;
};

}  // namespace tidemark
