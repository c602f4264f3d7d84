#pragma once

#include <boost/container/vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "pipeline/windows/name_table.hpp"
#include "pipeline/windows/timeline.hpp"

namespace tidemark {

struct Series {
  NameId key = 0;          // Its name and tags.
  std::uint32_t hash = 0;  // Of the key, cut short.
  Timeline windows;
};

// The series of one group, in the order in which they began. Adding one may move the others.
class SeriesTable {
 public:
  Series* find(const HashedText& key, const NameTable& names) {
    if (positions_) {
      const auto found = positions_->find(key);
      return found == positions_->end() ? nullptr : &series_[found->second];
    }
    // A device reports its series in much the same order each time.
    for (std::size_t left = size(); left > 0; --left) {
      last_tried_ = last_tried_ + 1 < size() ? last_tried_ + 1 : 0;
      Series& series = series_[last_tried_];
      if (series.hash == static_cast<std::uint32_t>(key.hash) &&
          same_text(names.text(series.key), key.text))
        return &series;
    }
    return nullptr;
  }

  Series& add(HashedText key, NameTable& names) {
    if (size() == series_.capacity()) series_.reserve(size() == 1 ? 4 : size() + size() / 2 + 1);
    series_.push_back({names.acquire(key), static_cast<std::uint32_t>(key.hash), {}});
    index_new_series(names);
    return series_.back();
  }

  // Erases the series with no windows, once they are enough to be worth a new index, and tells
  // `on_erased` of their keys.
  void erase_empty(NameTable& names, const auto& on_erased) {
    const auto is_empty = [](const Series& series) { return series.windows.empty(); };
    const auto empty = static_cast<std::size_t>(std::ranges::count_if(series_, is_empty));
    if (empty <= size() / most_scanned) return;
    positions_.reset();
    for (const Series& series : series_) {
      if (!is_empty(series)) continue;
      on_erased(names.text(series.key));
      names.release(series.key);
    }
    series_.erase(std::remove_if(series_.begin(), series_.end(), is_empty), series_.end());
    if (2 * size() < series_.capacity()) series_.shrink_to_fit();
    index_new_series(names);
  }

  [[nodiscard]] std::size_t size() const { return series_.size(); }
  [[nodiscard]] std::size_t position_of(const Series& series) const {
    return &series - series_.data();
  }
  auto begin() { return series_.begin(); }
  auto end() { return series_.end(); }
  [[nodiscard]] auto begin() const { return series_.begin(); }
  [[nodiscard]] auto end() const { return series_.end(); }
  Series& operator[](std::size_t position) { return series_[position]; }

 private:
  using Positions = boost::unordered_flat_map<std::string_view, std::uint32_t, TextHash, TextEqual>;
  using Compact = boost::container::vector_options_t<boost::container::stored_size<std::uint32_t>>;

  // Up to this many are searched one by one, with no index to pay for.
  static constexpr std::size_t most_scanned = 16;

  void index_new_series(const NameTable& names) {
    if (size() <= most_scanned) return;
    if (!positions_) positions_ = std::make_unique<Positions>();
    for (auto next = positions_->size(); next < size(); ++next) {
      positions_->emplace(names.text(series_[next].key), static_cast<std::uint32_t>(next));
    }
  }

  boost::container::vector<Series, void, Compact> series_;
  std::unique_ptr<Positions> positions_;
  std::size_t last_tried_ = 0;
};

}  // namespace tidemark
