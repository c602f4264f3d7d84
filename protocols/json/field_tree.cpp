#include "protocols/json/field_tree.hpp"

#include <algorithm>

namespace tidemark {
namespace {

std::vector<Field::Word> words_of(std::string_view key) {
  std::vector<Field::Word> words;
  const auto needs_escape = [](unsigned char byte) {
    return byte < ' ' || byte == '"' || byte == '\\';
  };
  if (std::ranges::any_of(key, needs_escape)) return words;
  const std::string quoted = std::string(key) + '"';
  for (std::size_t at = 0; at < quoted.size(); at += sizeof(std::uint64_t)) {
    Field::Word& word = words.emplace_back();
    const auto size = std::min(sizeof(std::uint64_t), quoted.size() - at);
    std::memcpy(&word.bytes, &quoted[at], size);
    std::memset(&word.mask, 0xFF, size);
  }
  return words;
}

}  // namespace

Field& FieldTree::child(const Field& parent, std::string_view key) {
  if (parent.is_ignored || parent.path.size() + key.size() > longest_name_bytes)
    return parent.is_label ? ignored_label_ : ignored_;
  if (const auto found = by_place_.find({&parent, key}); found != by_place_.end())
    return *found->second;

  Field& field = fields_.emplace_back();
  field.is_top_level = &parent == &root_;
  if (!field.is_top_level) field.path = parent.path + '.';
  field.path += key;
  field.slots = roles_.slots_of_field(field.path);
  field.is_label = parent.is_label || roles_.is_label(field.path);
  field.yields_readings = !field.is_label && (field.slots & roles_.times()) == 0;
  field.key_words = words_of(key);
  by_place_.emplace(
      Place{&parent, std::string_view(field.path).substr(field.path.size() - key.size())}, &field);
  return field;
}

}  // namespace tidemark
