#pragma once

#include <absl/container/btree_map.h>

#include "pipeline/windows/window.hpp"

namespace tidemark {

// The windows of one series, by their ends. The newest, which most readings go to and many series
// have alone, is held in place. Adding or removing a window may move the others.
class Timeline {
 public:
  struct Place {
    Time end = never;
    Window* window = nullptr;
  };

  [[nodiscard]] bool empty() const { return newest_end_ == long_ago; }
  [[nodiscard]] std::size_t size() const {
    return (older_ ? older_->size() : 0) + (empty() ? 0 : 1);
  }
  [[nodiscard]] Time first_end() const {
    return older_ ? older_->begin()->first : empty() ? never : newest_end_;
  }

  Window* find(Time end) {
    if (end == newest_end_) return &newest_;
    const Place place = first_after(end - 1ms);
    return place.end == end ? place.window : nullptr;
  }
  Place first_after(Time time) { return time >= newest_end_ ? Place{} : search(time); }

  // `end` must be new.
  Window& add(Time end, Window window = {});
  Window remove(Time end);
  // Moves a window's end, but not past another's.
  Window& extend(Time end, Time new_end);

  // Visits the windows that end in (after, through]. `visit` may add later ones, as its last act.
  void for_each(Time after, Time through, const auto& visit) {
    while (after < std::min(newest_end_, through)) {
      const std::size_t size_before = size();
      const auto visited_and_grew = [&](Time end, Window& window) {
        visit(after = end, window);
        return size() != size_before;
      };
      bool grew = false;
      if (older_) {
        for (auto next = older_->upper_bound(after);
             next != older_->end() && next->first <= through; ++next) {
          grew = visited_and_grew(next->first, next->second);
          if (grew) break;
        }
      }
      if (!grew && (newest_end_ > through || !visited_and_grew(newest_end_, newest_))) return;
    }
  }

 private:
  Place search(Time time);

  Time newest_end_ = long_ago;
  Window newest_;
  std::unique_ptr<absl::btree_map<Time, Window>> older_;  // Null rather than empty.
};

// Beyond every window, count windows too.
inline constexpr Time beyond_all = first_count_window + forever;

}  // namespace tidemark
