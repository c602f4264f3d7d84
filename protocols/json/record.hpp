#pragma once

#include <bit>

#include "protocols/json/field_tree.hpp"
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

  Slots present = 0;
  Slots naming = 0;  // Those that could name something: a number, or text that is not empty.
  Slots lists = 0;   // Those that hold an array of objects, which make it an envelope.
  Slots empty_lists = 0;
  std::array<Found, most_slots> found{};
  std::vector<Number> numbers;
  std::size_t fields = 0;
  std::string problem;  // The first thing that made it invalid.

  void clear() {
    present = naming = lists = empty_lists = 0;
    numbers.clear();
    fields = 0;
    problem.clear();
  }

  // Null if none of the slots is filled.
  [[nodiscard]] const Found* first_of(Slots slots) const {
    const Slots filled = slots & present;
    return filled == 0 ? nullptr : &found[std::countr_zero(filled)];
  }
};

}  // namespace tidemark
