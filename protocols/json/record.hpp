#pragma once

#include <bit>

#include "protocols/json/field_tree.hpp"
#include "protocols/json/json_index.hpp"
#include "protocols/json/scalar.hpp"

namespace tidemark {

// The fields of one object that matter, before their meaning is worked out.
struct Record {
  struct Found {
    Scalar value;
    const Field* field;
  };
  struct Number {
    const Field* field;
    double value;
  };

  struct List {
    Token at;
    Token after;
    Slots slots;
    int depth;
  };

  Slots present = 0;
  Slots naming = 0;         // Those that could name something: a number, or text that is not empty.
  std::vector<List> lists;  // Arrays of objects under a records field, which make it an envelope.
  bool has_empty_list = false;
  std::array<Found, most_slots> found{};
  std::vector<Number> numbers;
  std::size_t fields = 0;
  std::string json;     // On one line, less its lists of records. Only if originals are kept.
  std::string problem;  // The first thing that made it invalid.

  void clear() {
    present = naming = 0;
    lists.clear();
    has_empty_list = false;
    numbers.clear();
    fields = 0;
    problem.clear();
  }

  // Null if none of the slots is filled.
  [[nodiscard]] const Found* first_of(Slots slots) const {
    const Slots filled = slots & present;
    return filled == 0 ? nullptr : &found[std::countr_zero(filled)];
  }
  // Its own, or else what its envelope lends, if it has one.
  [[nodiscard]] const Found* first_of(Slots slots, const Record* envelope) const {
    const Found* const own = first_of(slots);
    return own != nullptr || envelope == nullptr ? own : envelope->first_of(slots);
  }
};

}  // namespace tidemark
