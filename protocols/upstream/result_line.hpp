#pragma once

#include <simdjson.h>

#include <string_view>
#include <vector>

namespace tidemark {

// One of our own JSON lines, read back. What it shows lasts until the next `read`.
class ResultLine {
 public:
  struct Field {
    enum class Kind : std::uint8_t { text, literal, null, nested };

    std::string_view key;
    Kind kind;
    std::string_view value;  // Unescaped for text; a number or boolean as written; else empty.
  };

  // False if it is not a JSON object.
  [[nodiscard]] bool read(std::string_view line);

  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  // Those under `tags` that are not null.
  [[nodiscard]] const std::vector<Field>& tags() const { return tags_; }
  // Empty if it is absent.
  [[nodiscard]] std::string_view operator[](std::string_view key) const;

 private:
  simdjson::ondemand::parser parser_;
  std::string padded_;
  std::vector<Field> fields_;
  std::vector<Field> tags_;
};

}  // namespace tidemark
