#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "pipeline/bytes.hpp"

namespace tidemark {

// The ascending array under both sketches. Its room follows from its length alone, so that memory
// is accounted alike before and after a restart.
class SortedWords {
 public:
  SortedWords() = default;
  SortedWords(const SortedWords&) = default;
  SortedWords(SortedWords&&) = default;
  // A vector's own would keep the room of what it held before.
  SortedWords& operator=(SortedWords other) noexcept {
    words_.swap(other.words_);
    return *this;
  }

  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }
  [[nodiscard]] std::size_t size() const { return words_.size(); }
  [[nodiscard]] std::size_t size_bytes() const { return room_for(size()) * sizeof(std::uint64_t); }

  // Adds a word. Its lowest `count_bits` are a count, summed among words that agree in the rest.
  template <int count_bits>
  void add(std::uint64_t word) {
    const std::size_t place = first_not_below(word & ~count_mask<count_bits>);
    if (place < size() && (words_[place] ^ word) <= count_mask<count_bits>) {
      words_[place] += word & count_mask<count_bits>;
      return;
    }
    if (size() == words_.capacity()) words_.reserve(room_for(size() + 1));
    words_.insert(words_.begin() + static_cast<std::ptrdiff_t>(place), word);
  }

  template <int count_bits>
  void merge(const SortedWords& other) {
    if (other.size() <= least_room) {
      for (const std::uint64_t word : other.words_) add<count_bits>(word);
      return;
    }
    std::vector<std::uint64_t> both(size() + other.size());
    std::ranges::merge(words_, other.words_, both.begin());
    auto last = both.begin();
    for (auto next = last + 1; next != both.end(); ++next) {
      if ((*last ^ *next) <= count_mask<count_bits>) {
        *last += *next & count_mask<count_bits>;
      } else {
        *++last = *next;
      }
    }
    words_.assign(both.begin(), last + 1);
  }

  void save(ByteWriter& writer) const { writer(words_); }

  template <int count_bits>
  void load(ByteReader& reader) {
    *this = {};
    reader.read_array(words_, reader.read<std::uint32_t>());
    const auto disordered = [](std::uint64_t left, std::uint64_t right) {
      return left >> count_bits >= right >> count_bits;
    };
    if (std::ranges::adjacent_find(words_, disordered) != words_.end()) {
      throw std::runtime_error("a stored sketch is out of order");
    }
  }

  template <int count_bits>
  static constexpr std::uint64_t count_mask = (std::uint64_t{1} << count_bits) - 1;

 private:
  static constexpr std::size_t least_room = 12;

  static std::size_t room_for(std::size_t count) {
    if (count == 0) return 0;
    return count <= least_room ? least_room : std::bit_ceil(count);
  }

  // Unlike std::lower_bound, it has no branch on the data, which would be mispredicted.
  [[nodiscard]] std::size_t first_not_below(std::uint64_t word) const {
    if (words_.empty()) return 0;
    std::size_t first = 0;
    for (std::size_t count = size(); count > 1; count -= count / 2) {
      first += words_[first + count / 2 - 1] < word ? count / 2 : 0;
    }
    return first + (words_[first] < word ? 1 : 0);
  }

  std::vector<std::uint64_t> words_;
};

}  // namespace tidemark
