#pragma once

#include <functional>
#include <string>
#include <vector>

#include "protocols/json/field_roles.hpp"

namespace tidemark {

// A field that holds no others.
struct Leaf {
  enum class Type : std::uint8_t { null, text, number };  // The last is all that makes a reading.

  std::string path;
  std::string shape;  // The path with * for each array position.
  std::string text;
  Type type = Type::null;
  Slots slots = 0;
  bool is_top_level = false;
};

using Leaves = std::vector<Leaf>;

// Lists all fields of each record and envelope in one top-level value, including those that the
// reader passes over. Broken JSON just ends the list: the reader reports it.
void list_leaves(std::string_view json, const FieldRoles& roles,
                 const std::function<bool(const Leaves&, bool is_envelope)>& visit);

}  // namespace tidemark
