#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>

#include "pipeline/hash.hpp"

namespace tidemark {

// Something for each name, up to a bound, since the input chooses the names.
template <typename Entry>
class Tally {
 public:
  explicit Tally(std::size_t most_names) : most_names_(most_names) {}

  // Null for a new name once there is no room.
  Entry* find_or_add(std::string_view name) {
    if (const auto found = entries_.find(name); found != entries_.end()) return &found->second;
    is_incomplete_ = entries_.size() == most_names_;
    return is_incomplete_ ? nullptr : &entries_[std::string(name)];
  }

  // By `rank` of the entry, and then by name.
  [[nodiscard]] auto sorted(const auto& rank) const {
    std::vector<std::pair<std::string_view, Entry>> all(entries_.begin(), entries_.end());
    std::ranges::sort(all, {},
                      [&](const auto& item) { return std::pair(rank(item.second), item.first); });
    return all;
  }

  [[nodiscard]] std::string describe_size() const {
    return (is_incomplete_ ? "more than " : "") + std::to_string(entries_.size());
  }

 private:
  const std::size_t most_names_;
  boost::unordered_flat_map<std::string, Entry, TextHash, TextEqual> entries_;
  bool is_incomplete_ = false;
};

}  // namespace tidemark
