#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>
#include <deque>

#include "pipeline/hash.hpp"
#include "protocols/json/field_roles.hpp"

namespace tidemark {

// A place in a record, such as `power.phase.0`, and what is known about it.
struct Field {
  std::string path;
  Slots slots = 0;
  bool is_top_level = false;
  bool is_ignored = false;
  bool is_label = false;  // It is one of --label-fields, or inside one.
  bool yields_readings = true;
  // What came first inside it, and next after it, the last time.
  Field* first = nullptr;
  Field* next = nullptr;

  // Its key and closing quote as JSON has them, in words; none if the key needs escapes.
  struct Word {
    std::uint64_t bytes;
    std::uint64_t mask;
  };
  std::vector<Word> key_words;
  std::int64_t position = -1;  // If it has been seen as an element of an array.

  // `raw` follows a key's opening quote, in padded input.
  [[nodiscard]] bool has_key(const char* raw) const {
    for (const auto& [bytes, mask] : key_words) {
      std::uint64_t found = 0;
      std::memcpy(&found, raw, sizeof found);
      if ((found & mask) != bytes) return false;
      raw += sizeof found;
    }
    return !key_words.empty();
  }
};

// The shapes of the records seen lately. Working out a field's path and roles is done once, and a
// record shaped like the last one costs a comparison for each key.
class FieldTree {
 public:
  explicit FieldTree(const FieldRoles& roles) : roles_(roles) {}

  Field& root() { return root_; }
  // Stands for any field that is only checked, or whose path is too long, and for all inside one.
  Field& ignored() { return ignored_; }
  Field& child(const Field& parent, std::string_view key);

  // Senders choose the keys, so the owner starts a new tree from time to time.
  [[nodiscard]] bool is_overgrown() const { return by_place_.size() > 2 * most_fields_per_record; }

 private:
  using Place = std::pair<const Field*, std::string_view>;  // A parent and a key.
  struct PlaceHash {
    std::size_t operator()(const Place& place) const {
      return hash_of(place.second, std::bit_cast<std::uintptr_t>(place.first));
    }
  };

  const FieldRoles& roles_;
  Field root_;
  Field ignored_{.is_ignored = true};
  Field ignored_label_{.is_ignored = true, .is_label = true, .yields_readings = false};
  std::deque<Field> fields_;
  boost::unordered_flat_map<Place, Field*, PlaceHash> by_place_;
};

}  // namespace tidemark
