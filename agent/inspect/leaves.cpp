#include "agent/inspect/leaves.hpp"

#include <simdjson.h>

#include "pipeline/query/field_value.hpp"
#include "protocols/json/characters.hpp"
#include "protocols/json/number.hpp"

namespace tidemark {
namespace {

using simdjson::ondemand::json_type;
using Json = simdjson::ondemand::value;
using Visit = std::function<bool(const Leaves&, bool)>;

bool reads_as_number(std::string_view text) {
  const simdjson::padded_string padded(text);
  return Decimal().scan(padded) || switch_position(text).has_value();
}

class Walk {
 public:
  Walk(const FieldRoles& roles, const Visit& visit) : roles_(roles), visit_(visit) {}

  void top_level(Json value) {
    if (value.type() == json_type::object) return record(value, true);
    for (Json element : value.get_array()) {
      if (element.type() == json_type::object) record(element, true);
    }
  }

 private:
  struct Object {
    bool may_be_envelope;
    bool is_envelope = false;
    Leaves leaves;
  };

  void record(Json value, bool may_be_envelope) {
    if (!is_wanted_) return;
    Object object{may_be_envelope};
    add(value, {}, 0, object);
    is_wanted_ = visit_(object.leaves, object.is_envelope);
  }

  void add(Json value, Leaf leaf, int depth, Object& to) {
    if (depth > most_nesting_levels || to.leaves.size() > most_fields_per_record ||
        leaf.path.size() > longest_name_bytes) {
      return;
    }
    const auto child = [&](const std::string& key, const std::string& shape) {
      return depth == 0 ? Leaf{.path = key, .shape = shape, .is_top_level = true}
                        : Leaf{leaf.path + "." + key, leaf.shape + "." + shape};
    };
    leaf.slots = roles_.slots_of_field(leaf.path);
    const json_type type = value.type();
    if (type == json_type::object) {
      for (simdjson::ondemand::field field : value.get_object()) {
        const std::string key(field.unescaped_key().value());
        add(field.value(), child(key, key), depth + 1, to);
      }
    } else if (type == json_type::array) {
      const bool holds_records =
          to.may_be_envelope && (leaf.slots & roles_.slots_of(Role::records)) != 0;
      std::size_t position = 0;
      for (Json element : value.get_array()) {
        if (holds_records && element.type() == json_type::object) {
          if (!std::exchange(to.is_envelope, true)) to.leaves.push_back(with_text(leaf, "[...]"));
          record(element, false);
        } else {
          add(element, child(std::to_string(position++), "*"), depth + 1, to);
        }
      }
    } else if (type == json_type::string) {
      to.leaves.push_back(with_text(leaf, value.get_string()));
    } else {
      leaf.text = trim_end(value.raw_json_token());
      leaf.type = type == json_type::null ? Leaf::Type::null : Leaf::Type::number;
      to.leaves.push_back(std::move(leaf));
    }
  }

  static Leaf with_text(Leaf leaf, std::string_view text) {
    leaf.text = text;
    leaf.type = reads_as_number(text) ? Leaf::Type::number : Leaf::Type::text;
    return leaf;
  }

  const FieldRoles& roles_;
  const Visit& visit_;
  bool is_wanted_ = true;
};

}  // namespace

void list_leaves(std::string_view json, const FieldRoles& roles, const Visit& visit) {
  const simdjson::padded_string padded(json);
  simdjson::ondemand::parser parser;
  try {
    simdjson::ondemand::document document = parser.iterate(padded);
    Walk(roles, visit).top_level(document);
  } catch (const simdjson::simdjson_error&) {
    return;
  }
}

}  // namespace tidemark
