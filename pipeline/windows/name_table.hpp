#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <string>
#include <vector>

#include "pipeline/hash.hpp"

namespace tidemark {

using NameId = std::uint32_t;

// The keys of series, each held once and only while something refers to it.
class NameTable {
 public:
  static constexpr std::uint64_t bytes_per_name = 112;  // Besides its text.

  // Finds or adds the name, and takes one reference.
  NameId acquire(HashedText name);

  void release(NameId id) {
    if (--names_[id]->references == 0) erase(id);
  }

  [[nodiscard]] std::string_view text(NameId id) const { return names_[id]->text; }
  [[nodiscard]] std::uint64_t size_bytes() const { return bytes_; }

 private:
  struct Name {
    std::string text;
    std::uint64_t references = 0;
  };

  void erase(NameId id);

  std::vector<std::unique_ptr<Name>> names_;  // They stay in place, so `ids_` can view their text.
  std::vector<NameId> free_ids_;
  boost::unordered_flat_map<std::string_view, NameId, TextHash, TextEqual> ids_;
  std::uint64_t bytes_ = 0;
};

}  // namespace tidemark
