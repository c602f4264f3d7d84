#pragma once

#include <string>
#include <string_view>

namespace tidemark {

// Appends points in line protocol: for each, a measurement, its tags, its fields and its time.
class PointWriter {
 public:
  void clear() { text_.clear(); }
  [[nodiscard]] std::string_view view() const { return text_; }

  void begin(std::string_view measurement);
  // The key is `prefix` and `name` together.
  void tag(std::string_view name, std::string_view value, std::string_view prefix = {});
  // `literal` is a number or a boolean.
  void field(std::string_view name, std::string_view literal);
  void integer_field(std::string_view name, std::string_view digits);
  void text_field(std::string_view name, std::string_view text);
  // With no milliseconds, the server stamps the point.
  void end(std::string_view epoch_ms, std::uint32_t nanoseconds = 0);

 private:
  void append_name(std::string_view name);

  std::string text_;
  bool has_fields_ = false;
};

}  // namespace tidemark
