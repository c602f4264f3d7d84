#include "protocols/json/field_tree.hpp"

#include <algorithm>
#include <utility>

namespace tidemark {

QuotedKey::QuotedKey(std::string_view key) {
  const auto needs_escape = [](unsigned char byte) {
    return byte < ' ' || byte == '"' || byte == '\\';
  };
  if (std::ranges::any_of(key, needs_escape)) return;
  const std::string quoted = '"' + std::string(key) + '"';
  std::vector<Word> words(std::max(head_.size(), (quoted.size() - 1) / Word::size + 1), {0, 0});
  for (std::size_t at = 0; at < quoted.size(); at += Word::size) {
    Word& word = words[at / Word::size];
    const auto size = std::min(Word::size, quoted.size() - at);
    std::memcpy(&word.bytes, &quoted[at], size);
    std::memset(&word.mask, 0xFF, size);
  }
  head_ = {words[0], words[1]};
  if (words.size() > head_.size())
    tail_ = std::make_unique<std::vector<Word>>(words.begin() + 2, words.end());
}

// A word at a time, so that it reads no further past the input than the padding goes.
bool QuotedKey::tail_is_at(const char* raw) const {
  return std::ranges::all_of(*tail_, [&](const Word& word) {
    return word.difference(std::exchange(raw, raw + Word::size)) == 0;
  });
}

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
  field.parent = &parent;
  field.key = QuotedKey(key);
  by_place_.emplace(
      Place{&parent, std::string_view(field.path).substr(field.path.size() - key.size())}, &field);
  return field;
}

}  // namespace tidemark
