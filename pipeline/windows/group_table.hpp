#pragma once

#include <boost/intrusive/list.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <memory>

#include "pipeline/windows/group.hpp"

namespace tidemark {

// Owns one query's groups and windows, and accounts for their memory. Sizes are computed from
// counts, never from capacities, so that state loaded from a checkpoint weighs what it did before.
//
// A group is either taken, while it is being changed, or shelved behind those heard before it.
class GroupTable {
 public:
  struct Shelf {
    boost::intrusive::list<Group, boost::intrusive::constant_time_size<false>> groups;
    std::uint64_t bytes = 0;
  };
  // Groups that came back are kept apart from those heard once, which are given up first.
  struct Shelves {
    Shelf with_windows;
    Shelf without_windows;

    [[nodiscard]] std::uint64_t bytes() const { return with_windows.bytes + without_windows.bytes; }
  };

  explicit GroupTable(bool with_slices) : with_slices_(with_slices) {}

  [[nodiscard]] Group* find(const HashedText& id) const {
    const auto found = groups_.find(id);
    return found == groups_.end() ? nullptr : found->get();
  }

  // The new group is taken.
  Group& add(HashedText id);
  void take(Group& group);
  void shelve(Group& group);

  // Treats a shelved group as taken, but it keeps its place.
  void change_in_place(Group& group, const auto& change) {
    Shelf& before = shelf_of(group);
    before.bytes -= group.accounted_bytes;
    change();
    if (&shelf_of(group) == &before) {
      before.bytes += group.accounted_bytes;
    } else {
      group.unlink();
      shelve(group);
    }
  }

  // These change a taken group. Its slices are added and removed as windows are.
  void erase(Group& group);
  Series& find_or_add(Group& group, SeriesTable& table, HashedText key);
  Window& add_window(Group& group, Series& series, Time end, Window window = {});
  Window remove_window(Group& group, Series& series, Time end);
  void remove_through(Group& group, SeriesTable& table, Time end);
  void remove_all(Group& group);
  void settle_through(Group& group, Time end);
  void add_settled(Group& group, Series& series, const SettledWindow& window);
  // Wakes it if it is settled.
  Window* find_window(Group& group, Series& series, Time end) {
    Window* window = series.windows.find(end);
    return window != nullptr || !group.watermark.has_passed(end) ? window
                                                                 : wake(group, series, end);
  }
  void erase_empty_series(Group& group);

  void change(Group& group, const Window& window, const auto& change) {
    const auto before = window.heap_bytes();
    change();
    if (const auto after = window.heap_bytes(); after != before) account(group, after - before);
  }

  // In an order that a checkpoint preserves.
  void for_each(const auto& visit) {
    for (Shelves* shelves : {&heard_once, &returning}) {
      for (Shelf* shelf : {&shelves->with_windows, &shelves->without_windows}) {
        for (Group& group : shelf->groups) visit(group);
      }
    }
  }

  // Visits at most `count`, in no order but a fixed one, from the group `first` if there is one.
  // Returns the id of the next.
  [[nodiscard]] std::string_view go_round(std::string_view first, std::size_t count,
                                          const auto& visit) const {
    auto next = groups_.find(HashedText::of(first));
    for (count = std::min(count, size()); count > 0; --count, ++next) {
      if (next == groups_.end()) next = groups_.begin();
      visit(**next);
    }
    return next == groups_.end() ? std::string_view() : (*next)->id;
  }

  // For changes that move groups between shelves.
  std::vector<Group*> all();

  [[nodiscard]] const NameTable& names() const { return names_; }
  [[nodiscard]] std::size_t size() const { return groups_.size(); }
  // One that has both slices and windows counts once, so this may be a few short.
  [[nodiscard]] std::uint64_t series() const { return std::max(series_, series_in_slices_); }
  [[nodiscard]] std::uint64_t windows() const { return windows_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return bytes_ + names_.size_bytes(); }

  // Counts up whenever a window may have moved, been reported, or been passed by its watermark.
  std::uint64_t layout = 0;
  Shelves heard_once;
  Shelves returning;
  std::uint64_t newcomer_bytes = 0;  // Of groups in their first upload; the owner resets it.

 private:
  using Owned = std::unique_ptr<Group>;
  struct Hash : TextHash {
    using TextHash::operator();
    std::size_t operator()(const Owned& group) const { return group->hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Owned& left, const Owned& right) const { return left == right; }
    bool operator()(const HashedText& id, const Owned& group) const {
      return same_text(id.text, group->id);
    }
  };

  Window* wake(Group& group, Series& series, Time end);
  void count_windows(Group& group, std::int64_t count, std::int64_t bytes);
  Shelf& shelf_of(const Group& group);
  void account(Group& group, std::int64_t bytes);

  bool with_slices_;
  NameTable names_;
  boost::unordered_flat_set<Owned, Hash, Equal> groups_;
  std::uint64_t series_ = 0;
  std::uint64_t series_in_slices_ = 0;
  std::uint64_t windows_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace tidemark
