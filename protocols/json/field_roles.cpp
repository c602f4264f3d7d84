#include "protocols/json/field_roles.hpp"

#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <stdexcept>

namespace tidemark {
namespace {

bool match_loosely(std::string_view left, std::string_view right) {
  const auto next = [](std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of("_-@"), text.size()));
    if (text.empty()) return -1;
    const int letter = std::tolower(static_cast<unsigned char>(text.front()));
    text.remove_prefix(1);
    return letter;
  };
  while (true) {
    const int letter = next(left);
    if (letter != next(right)) return false;
    if (letter < 0) return true;
  }
}

}  // namespace

FieldRoles::FieldRoles(const ReadOptions& options) : label_fields_(options.labels.names) {
  add(Role::device, options.device);
  add(Role::time, options.time);
  add(Role::name, options.name);
  add(Role::value, options.value);
  add(Role::id, options.id);
  add(Role::records, options.records);
  add(Role::sent_at, {{"sent_at"}});
  add(Role::received_at, {{"received_at"}});
  add(Role::watermark, {{"watermark"}});
  add(Role::message, {{"msg", "message"}});
  add(Role::generation, {{"generation"}, false});
  for (const auto& [name, is_label] : options.columns) {
    const Slots slot = add_slots(Role::column, {name}, false);
    if (is_label) labels_ |= slot;
  }
}

void FieldRoles::add(Role role, const FieldList& fields) {
  for (const std::string& name : fields.names) {
    std::vector<std::string> parts;
    boost::split(parts, name, [](char character) { return character == '+'; });
    add_slots(role, std::move(parts), fields.is_default);
  }
}

Slots FieldRoles::add_slots(Role role, std::vector<std::string> parts, bool is_default) {
  if (slots_.size() + parts.size() >= most_slots) {
    throw std::invalid_argument("the field flags and the queries name more than 57 fields in all");
  }
  const Slots joined = ((Slots{1} << parts.size()) - 1) << slots_.size();
  by_role_.at(static_cast<std::size_t>(role)) |= joined;
  if (parts.size() > 1) joined_ |= joined;
  for (std::string& part : parts) slots_.push_back({std::move(part), is_default, joined});
  return joined;
}

Slots FieldRoles::slots_of_field(std::string_view path) const {
  Slots found = 0;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    if (slot.is_default ? match_loosely(slot.name, path) : slot.name == path)
      found |= Slots{1} << index;
  }
  return found;
}

std::string FieldRoles::list(Role role) const {
  std::string names;
  for (Slots left = slots_of(role); left != 0; left &= left - 1) {
    names += (names.empty() ? "" : ", ") + name_of(std::countr_zero(left));
  }
  return names;
}

}  // namespace tidemark
