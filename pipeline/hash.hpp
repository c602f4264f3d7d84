#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace tidemark {

// Stable across hosts and releases: record fingerprints and checksums on disk rest on it.
inline std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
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
  std::size_t operator()(HashedText text) const { return text.hash; }
};

struct TextEqual {
  using is_transparent = void;
  bool operator()(const auto& left, const auto& right) const { return view(left) == view(right); }

 private:
  static std::string_view view(std::string_view text) { return text; }
  static std::string_view view(HashedText text) { return text.text; }
};

}  // namespace tidemark
