#pragma once

#include <simdjson.h>

#include <memory>

#include "protocols/json/record.hpp"

namespace tidemark {

namespace ondemand = simdjson::ondemand;

// Fills a Record from one object. On-Demand checks only what is visited, so this visits every
// value, wanted or not. Each function returns false on a syntax error, which `error` then
// describes.
class RecordScanner {
 public:
  explicit RecordScanner(const FieldRoles& roles);

  // Before the values in `text` are scanned.
  void begin_text(std::string_view text);

  // With `may_be_envelope`, an array of objects under a records field is noted and passed over.
  bool scan(ondemand::object& object, Record& record, int depth, bool may_be_envelope);
  // For a value that is not a record.
  bool check(ondemand::value& value, int depth);

  // A record's fields live as long as the tree that it was scanned with.
  [[nodiscard]] const std::shared_ptr<FieldTree>& tree() const { return tree_; }

  bool fail(simdjson::error_code code);
  bool fail(std::string message);
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  bool scan_object(ondemand::object& object, Field& parent, int depth);
  bool scan_array(ondemand::value& value, Field& parent, int depth);
  bool scan_nested(ondemand::value& value, Field& field, int depth);
  bool scan_value(ondemand::value& value, Field& field, int depth);
  bool scan_text(ondemand::value& value, std::string_view token, const Field& field);
  bool scan_number(std::string_view token, const Field& field);
  bool scan_literal(std::string_view token, const Field& field);
  std::optional<std::string_view> unescape(ondemand::value& value, std::string_view escaped);
  Field& look_up(Field& parent, std::string_view key, Field**& expected);
  void keep(const Field& field, Scalar value);
  [[nodiscard]] Slots slots_won_by(const Field& field) const;
  void add_number(const Field& field, double value);
  void spoil(std::string problem);
  bool fail_on_token(std::string_view token);

  const FieldRoles& roles_;
  const Slots never_readings_;
  std::shared_ptr<FieldTree> tree_;
  Record* record_ = nullptr;
  Record discarded_;
  Slots list_slots_ = 0;
  bool text_has_escapes_ = false;
  std::string error_;
};

}  // namespace tidemark
