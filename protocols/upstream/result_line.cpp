#include "protocols/upstream/result_line.hpp"

#include <algorithm>

namespace tidemark {
namespace {

using Field = ResultLine::Field;
using simdjson::ondemand::json_type;

Field read_field(simdjson::ondemand::field& field) {
  const std::string_view key = field.unescaped_key();
  simdjson::ondemand::value& value = field.value();
  const json_type type = value.type();
  if (type == json_type::string) return {key, Field::Kind::text, value.get_string().value()};
  if (type == json_type::null) return {key, Field::Kind::null, {}};
  if (type == json_type::object || type == json_type::array) return {key, Field::Kind::nested, {}};
  return {key, Field::Kind::literal, value.raw_json_token()};
}

}  // namespace

bool ResultLine::read(std::string_view line) {
  fields_.clear();
  tags_.clear();
  padded_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
  try {
    simdjson::ondemand::document document =
        parser_.iterate(padded_.data(), line.size(), padded_.size());
    for (simdjson::ondemand::field field : document.get_object()) {
      if (fields_.emplace_back(read_field(field)).key != "tags") continue;
      for (simdjson::ondemand::field tag : field.value().get_object()) {
        if (const Field read = read_field(tag); read.kind == Field::Kind::text)
          tags_.push_back(read);
      }
    }
    return true;
  } catch (const simdjson::simdjson_error&) {
    return false;
  }
}

std::string_view ResultLine::operator[](std::string_view key) const {
  const auto found = std::ranges::find(fields_, key, &Field::key);
  return found == fields_.end() ? std::string_view() : found->value;
}

}  // namespace tidemark
