#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstring>
#include <deque>
#include <memory>

#include "pipeline/hash.hpp"
#include "protocols/json/field_roles.hpp"

namespace tidemark {

// A key with its quotes, as words to compare with padded input.
class QuotedKey {
 public:
  // One that is not given, or needs escapes, is never found.
  QuotedKey() = default;
  explicit QuotedKey(std::string_view key);

  [[nodiscard]] bool is_at(const char* raw) const {
    if ((head_[0].difference(raw) | head_[1].difference(raw + Word::size)) != 0) return false;
    return tail_ == nullptr || tail_is_at(raw + 2 * Word::size);
  }

 private:
  struct Word {
    static constexpr std::size_t size = sizeof(std::uint64_t);

    std::uint64_t bytes = 1;
    std::uint64_t mask = 0;

    [[nodiscard]] std::uint64_t difference(const char* raw) const {
      std::uint64_t found = 0;
      std::memcpy(&found, raw, size);
      return (found & mask) ^ bytes;
    }
  };

  [[nodiscard]] bool tail_is_at(const char* raw) const;

  std::array<Word, 2> head_{};
  std::unique_ptr<std::vector<Word>> tail_;
};

// A place in a record, such as `power.phase.0`, and what is known about it.
struct Field {
  std::string path;
  Slots slots = 0;
  bool is_top_level = false;
  bool is_ignored = false;
  bool is_label = false;  // It is one of --label-fields, or inside one.
  bool yields_readings = true;
  const Field* parent = nullptr;
  // What came first inside it, and next after it, the last time.
  Field* first = nullptr;
  Field* next = nullptr;
  QuotedKey key;
  std::int64_t position = -1;  // If it has been seen as an element of an array.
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
  // Where to look first for the child with this key, as it stands in the input. It may hold
  // another.
  Field*& guess(const Field& parent, std::string_view quoted) {
    constexpr std::uint64_t scatter = 0x9E37'79B9'7F4A'7C15;
    const auto at = [&](std::size_t place) { return std::uint64_t(std::uint8_t(quoted[place])); };
    const std::size_t size = quoted.size();
    const std::uint64_t sample = size | at(1) << 8 | at(size / 2) << 16 | at(size - 2) << 24;
    return guesses_[(sample + reinterpret_cast<std::uintptr_t>(&parent)) * scatter >> 54];
  }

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
  std::array<Field*, 1024> guesses_{};
};

}  // namespace tidemark
