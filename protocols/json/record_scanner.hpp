#pragma once

#include <memory>

#include "protocols/json/record_filler.hpp"

namespace tidemark {

// Fills a Record from the tokens of one object, and checks the syntax of all that is in it.
// Each function takes a value's first token and returns the one after its last, or null on a syntax
// error, which `error` then describes.
class RecordScanner {
 public:
  RecordScanner(const FieldRoles& roles, JsonIndex& index);

  // With `may_be_envelope`, an array of objects under a records field is noted and passed over.
  Token scan(Token at, Record& record, int depth, bool may_be_envelope) {
    if (tree_->is_overgrown()) [[unlikely]]
      renew_tree();
    filler_.begin(record);
    list_slots_ = may_be_envelope ? roles_.slots_of(Role::records) : 0;
    return scan_object(at, tree_->root(), depth);
  }
  // For a value that is not a record.
  Token check(Token at, int depth);

  // Calls `visit` as above for each element of an array or member of an object.
  [[gnu::always_inline]] Token for_each_in(Token at, char closer, const auto& visit) {
    const char* const text = index_.text();
    if (text[*++at] != closer) {
      for (; (at = visit(at)) != nullptr && text[*at] == ','; ++at) {
      }
      if (at == nullptr) return nullptr;
    }
    return text[*at] == closer && at < index_.end() ? at + 1 : fail_on_punctuation(at);
  }

  // A record's fields live as long as the tree that it was scanned with.
  [[nodiscard]] const std::shared_ptr<FieldTree>& tree() const { return tree_; }

  Token fail(std::string_view message);
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  void renew_tree();
  Token scan_object(Token at, Field& parent, int depth);
  Token scan_array(Token at, Field& parent, int depth);
  Token pass_over_list(Token at, Slots slots, int depth);
  Token scan_nested(Token at, Field& field, int depth);
  Token scan_value(Token at, Field& field, int depth);
  bool scan_text(std::string_view token, const Field& field);
  bool scan_number(std::string_view token, const Field& field);
  bool scan_literal(std::string_view token, const Field& field);
  std::optional<std::string_view> unescape(std::string_view escaped);
  Field* find_member(const Field& parent, Token key);
  Field& child(const Field& parent, std::string_view key);
  bool fail_on_token(std::string_view token);
  Token fail_on_punctuation(Token at);

  const FieldRoles& roles_;
  JsonIndex& index_;
  RecordFiller filler_;
  std::shared_ptr<FieldTree> tree_;
  Record discarded_;
  Slots list_slots_ = 0;
  std::string error_;
};

// Fills in the `json` of a record that was scanned from those tokens.
void keep_json(const JsonIndex& index, Token at, Token after, Record& record);

}  // namespace tidemark
