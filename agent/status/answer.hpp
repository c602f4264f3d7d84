#pragma once

#include <simdjson.h>

#include <memory>
#include <string>
#include <vector>

#include "pipeline/time.hpp"

namespace tidemark::status {

// A JSON object from the admin port. Each reader throws simdjson_error for a member that is absent
// or of another type.
class Answer {
 public:
  explicit Answer(const std::string& json);

  [[nodiscard]] bool has(std::string_view key) const;  // And it is not null.
  [[nodiscard]] Answer operator[](std::string_view key) const { return {parser_, value_[key]}; }
  [[nodiscard]] std::vector<Answer> list(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> keys() const;

  // Safe for a terminal, and empty for null.
  [[nodiscard]] std::string text(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const;
  [[nodiscard]] bool is(std::string_view key) const { return value_[key]; }
  [[nodiscard]] double number(std::string_view key) const { return value_[key]; }
  [[nodiscard]] std::uint64_t count(std::string_view key) const { return value_[key]; }
  [[nodiscard]] Duration duration(std::string_view key) const {
    return Duration{value_[key].get_int64().value()};
  }
  [[nodiscard]] Time time(std::string_view key) const { return Time{duration(key)}; }

 private:
  using Parser = std::shared_ptr<simdjson::dom::parser>;

  Answer(Parser parser, simdjson::dom::element value) : parser_(std::move(parser)), value_(value) {}

  Parser parser_;  // Owns what `value_` points to.
  simdjson::dom::element value_;
};

}  // namespace tidemark::status
