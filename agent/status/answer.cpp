#include "agent/status/answer.hpp"

#include "pipeline/text.hpp"

namespace tidemark::status {
namespace {

std::string text_of(simdjson::dom::element value) {
  return value.is_null() ? "" : printable(std::string(value.get_string().value()));
}

}  // namespace

Answer::Answer(const std::string& json)
    : parser_(std::make_shared<simdjson::dom::parser>()), value_(parser_->parse(json)) {}

bool Answer::has(std::string_view key) const {
  return value_[key].error() == simdjson::SUCCESS && !value_[key].is_null();
}

std::vector<Answer> Answer::list(std::string_view key) const {
  std::vector<Answer> items;
  for (const auto item : value_[key].get_array()) items.push_back({parser_, item});
  return items;
}

std::vector<std::string> Answer::keys() const {
  std::vector<std::string> keys;
  for (const auto member : value_.get_object()) keys.emplace_back(member.key);
  return keys;
}

std::string Answer::text(std::string_view key) const { return text_of(value_[key]); }

std::vector<std::string> Answer::texts(std::string_view key) const {
  std::vector<std::string> texts;
  for (const auto item : value_[key].get_array()) texts.push_back(text_of(item));
  return texts;
}

}  // namespace tidemark::status
