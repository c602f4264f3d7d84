#pragma once

#include <deque>
#include <vector>

#include "protocols/json/scalar.hpp"

namespace tidemark {

// One point of line protocol, with its escapes undone.
struct Line {
  struct Tag {
    std::string_view key;
    std::string_view value;
    std::string_view written;
  };
  struct Field {
    std::string_view key;
    Scalar value;
  };

  std::string_view measurement;
  std::vector<Tag> tags;          // Sorted by key.
  std::string_view tag_set;       // As written, but in that order.
  std::uint64_t tags_serial = 0;  // From 1. It stays the same while the tags do.
  std::vector<Field> fields;
  Scalar timestamp;  // With no text if it is absent.
};

// The syntax of line protocol. Belongs to one thread.
class LineParser {
 public:
  // `end` points at a line feed, which padding follows.
  void begin_text(const char* end);

  // Returns where the line ends; or null, and `problem` says why. `line` is valid until the next.
  const char* parse(const char* at);
  // Where a line that is broken ends.
  [[nodiscard]] const char* skip(const char* at) const;

  [[nodiscard]] const Line& line() const { return line_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  const char* parse_tags(const char* at);
  bool sort_tags();
  const char* parse_field(const char* at);
  const char* parse_string(const char* at, Scalar& value);
  bool parse_rare_value(std::string_view token, Scalar& value);
  const char* parse_timestamp(const char* at);
  const char* scan_name(const char* at, std::string_view stops, std::string_view& name);
  [[nodiscard]] const char* closing_quote(const char* opening) const;
  std::string_view unescape(std::string_view text, std::string_view escapable);
  const char* fail_on_size();
  const char* fail(std::string_view subject, std::string_view problem);

  const char* end_ = nullptr;
  Line line_;
  std::string_view written_tags_;  // Of the last line, if the next may reuse them.
  std::string sorted_tags_;
  std::deque<std::string> unescaped_;
  std::string problem_;
};

}  // namespace tidemark
