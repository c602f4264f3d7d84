#pragma once

#include <boost/container/vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>

#include "pipeline/engine/name_table.hpp"
#include "pipeline/query/aggregate.hpp"
#include "pipeline/time.hpp"

namespace tidemark {

// One series over one interval.
struct Window {
  Totals totals;
  Duration changed_at = forever;  // Elapsed time of the first change that no pane has reported.
  NameId name = 0;
  std::uint32_t panes_sent = 0;

  [[nodiscard]] bool has_unreported_changes() const { return changed_at != forever; }
};

// The windows of one device that share their bounds, in the order in which they began.
class Interval {
 public:
  Window* find(NameId name) {
    if (positions_) {
      const auto found = positions_->find(name);
      return found == positions_->end() ? nullptr : &windows_[found->second];
    }
    for (Window& window : windows_) {
      if (window.name == name) return &window;
    }
    return nullptr;
  }

  Window& add(NameId name) {
    if (size() == windows_.capacity()) reserve(size() == 1 ? 4 : size() + size() / 2 + 1);
    windows_.push_back({.totals = {}, .name = name});
    if (size() > most_scanned) index_new_windows();
    return windows_.back();
  }

  void reserve(std::size_t windows) { windows_.reserve(windows); }

  [[nodiscard]] std::size_t size() const { return windows_.size(); }
  [[nodiscard]] auto begin() { return windows_.begin(); }
  [[nodiscard]] auto end() { return windows_.end(); }
  [[nodiscard]] auto begin() const { return windows_.begin(); }
  [[nodiscard]] auto end() const { return windows_.end(); }

  // Up to this many windows are searched one by one, with no index to pay for.
  static constexpr std::size_t most_scanned = 16;

 private:
  using Positions = boost::unordered_flat_map<NameId, std::uint32_t>;
  using Compact = boost::container::vector_options_t<boost::container::stored_size<std::uint32_t>>;

  void index_new_windows() {
    if (!positions_) positions_ = std::make_unique<Positions>();
    for (auto next = positions_->size(); next < size(); ++next) {
      positions_->emplace(windows_[next].name, static_cast<std::uint32_t>(next));
    }
  }

  boost::container::vector<Window, void, Compact> windows_;
  std::unique_ptr<Positions> positions_;
};

}  // namespace tidemark
