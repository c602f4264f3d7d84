#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace tidemark {

// Stable across hosts and releases: record fingerprints and checksums on disk rest on it.
inline std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

// Not by way of the seed, which for short input merely adds to it: the id 1 at one time would then
// collide with the id 2 a millisecond before.
inline std::uint64_t hash_together(std::integral auto... values) {
  const std::array words{static_cast<std::uint64_t>(values)...};
  return XXH3_64bits(words.data(), sizeof words);
}

// Names are short, and a call of memcmp would cost more than comparing them does.
[[gnu::always_inline]] inline bool same_text(std::string_view left, std::string_view right) {
  const std::size_t size = left.size();
  if (size != right.size()) return false;
  const auto same_ends = [&]<std::size_t bytes>() {
    return std::memcmp(left.data(), right.data(), bytes) == 0 &&
           std::memcmp(left.data() + size - bytes, right.data() + size - bytes, bytes) == 0;
  };
  if (size > 16 || size < 4) return left == right;
  return size >= 8 ? same_ends.operator()<8>() : same_ends.operator()<4>();
}

struct HashedText {
  std::string_view text;
  std::uint64_t hash;

  static HashedText of(std::string_view text) { return {text, hash_of(text)}; }
};

// Lets a map with string keys be searched without building a string or hashing twice.
struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return hash_of(text); }
  std::size_t operator()(const HashedText& text) const { return text.hash; }
};

struct TextEqual {
  using is_transparent = void;
  bool operator()(const auto& left, const auto& right) const {
    return same_text(view(left), view(right));
  }

 private:
  static std::string_view view(std::string_view text) { return text; }
  static std::string_view view(const HashedText& text) { return text.text; }
};

}  // namespace tidemark
