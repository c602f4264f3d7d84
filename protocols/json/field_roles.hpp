#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "protocols/json/read_options.hpp"

namespace tidemark {

enum class Role : std::uint8_t {
  device,
  time,
  name,
  value,
  id,
  records,
  sent_at,
  received_at,
  watermark,
  generation,  // The mark of an archived result.
  column,
  message,
};

// A set of slots, one bit each.
using Slots = std::uint64_t;
inline constexpr int most_slots = 64;

// Gives every field name that may play a role a slot, in order of preference. A record then keeps
// the values that it has in an array, and "the first name present" is the lowest bit set.
class FieldRoles {
 public:
  // Throws if the lists have more names than there are slots.
  explicit FieldRoles(const ReadOptions& options);

  [[nodiscard]] Slots slots_of(Role role) const { return by_role_[static_cast<std::size_t>(role)]; }
  // Those of the columns that are no readings.
  [[nodiscard]] Slots labels() const { return labels_; }
  // Those that hold times, which are no readings either.
  [[nodiscard]] Slots times() const {
    return slots_of(Role::time) | slots_of(Role::sent_at) | slots_of(Role::received_at) |
           slots_of(Role::watermark);
  }
  // Whether it is one of --label-fields, which need no slots.
  [[nodiscard]] bool is_label(std::string_view path) const {
    return std::ranges::find(label_fields_, path) != label_fields_.end();
  }
  [[nodiscard]] Slots slots_of_field(std::string_view path) const;
  // Those that are parts of a name with `+`.
  [[nodiscard]] Slots joined() const { return joined_; }
  // The slot's own, and those joined to it by `+`.
  [[nodiscard]] Slots joined_with(int slot) const { return slots_[slot].joined; }
  [[nodiscard]] const std::string& name_of(int slot) const { return slots_[slot].name; }
  // For messages.
  [[nodiscard]] std::string list(Role role) const;

 private:
  struct Slot {
    std::string name;
    bool is_default;
    Slots joined;
  };

  void add(Role role, const FieldList& fields);
  Slots add_slots(Role role, std::vector<std::string> parts, bool is_default);

  std::vector<std::string> label_fields_;
  std::vector<Slot> slots_;
  Slots labels_ = 0;
  Slots joined_ = 0;
  std::array<Slots, static_cast<std::size_t>(Role::message) + 1> by_role_{};
};

}  // namespace tidemark
