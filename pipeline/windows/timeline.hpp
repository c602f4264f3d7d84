#pragma once

#include <absl/container/btree_map.h>

#include <boost/container/devector.hpp>
#include <functional>

#include "pipeline/windows/window.hpp"

namespace tidemark {

// Beyond every window, count windows too.
inline constexpr Time beyond_all = first_count_window + forever;

// A plain window that is fully reported, and kept only in case a late reading comes. Most are such.
struct SettledWindow {
  static constexpr Duration tick = 50ms;

  double sum;
  double min;
  double max;
  // A window that these cannot hold stays as it is.
  std::uint64_t end_ticks : 37;
  std::uint64_t readings : 19;
  std::uint64_t panes_sent : 7;  // Zero once it is woken, when it only keeps its place.
  std::uint64_t has_values : 1;  // All its readings have, or none.

  static std::optional<SettledWindow> of(Time end, const Window& window);
  static std::uint64_t ticks_of(Time end) { return end.time_since_epoch() / tick; }
  [[nodiscard]] Time end() const { return Time{static_cast<std::int64_t>(end_ticks) * tick}; }
  [[nodiscard]] Window wake();
  [[nodiscard]] bool is_woken() const { return panes_sent == 0; }
};
static_assert(sizeof(SettledWindow) == 32);

// The windows of one series, by their ends. The newest, which most readings go to and many series
// have alone, is held in place. Adding or removing a window may move the others.
class Timeline {
 public:
  struct Place {
    Time end = never;
    Window* window = nullptr;
  };
  using Settled = boost::container::devector<SettledWindow>;

  [[nodiscard]] bool empty() const { return newest_end_ == long_ago; }
  [[nodiscard]] Time first_end() const {
    return older_ ? older_->first_end() : empty() ? never : newest_end_;
  }

  // These three pass over settled windows.
  Window* find(Time end) {
    if (end == newest_end_) return &newest_;
    const Place place = first_after(end - 1ms);
    return place.end == end ? place.window : nullptr;
  }
  Place first_after(Time time) { return time >= newest_end_ ? Place{} : search(time); }
  // Visits the windows that end in (after, through]. `visit` may add later ones, as its last act.
  void for_each(Time after, Time through, const auto& visit);

  // Shows so many, settled or not, from the newest back.
  void for_newest(std::size_t count, const std::function<void(Time, const Window&)>& visit) const;

  // `end` must be new.
  Window& add(Time end, Window window = {});
  // The window must not be settled. Nor may the one before, if it is the newest.
  Window remove(Time end);
  // Moves a window's end, but not past another's.
  Window& extend(Time end, Time new_end);

  // Settles what it can of the windows that end by then, but never the newest. Returns how many.
  std::size_t settle_through(Time end);
  // Null if no settled window ends then.
  Window* wake(Time end);
  // Returns how many.
  std::size_t drop_settled_through(Time end);
  // Neither the first nor the last is woken.
  [[nodiscard]] std::span<const SettledWindow> settled() const {
    return older_ ? std::span(older_->settled.data(), older_->settled.size())
                  : std::span<SettledWindow>();
  }
  // For loading: it ends after the other settled windows, and before the newest.
  void add_settled(const SettledWindow& window) { older().settled.push_back(window); }

 private:
  struct Older {
    absl::btree_map<Time, Window> open;
    Settled settled;

    [[nodiscard]] Time first_end() const {
      return std::min(open.empty() ? beyond_all : open.begin()->first,
                      settled.empty() ? beyond_all : settled.front().end());
    }
  };

  [[nodiscard]] std::size_t older_open() const { return older_ ? older_->open.size() : 0; }
  Older& older();
  void drop_older_if_empty();
  Place search(Time time);

  Time newest_end_ = long_ago;
  Window newest_;
  std::unique_ptr<Older> older_;  // Null rather than empty.
};

void Timeline::for_each(Time after, Time through, const auto& visit) {
  while (after < std::min(newest_end_, through)) {
    const std::size_t size_before = older_open();
    const auto visited_and_grew = [&](Time end, Window& window) {
      visit(after = end, window);
      return older_open() != size_before;
    };
    bool grew = false;
    if (older_) {
      auto& open = older_->open;
      for (auto next = open.upper_bound(after); next != open.end() && next->first <= through;
           ++next) {
        grew = visited_and_grew(next->first, next->second);
        if (grew) break;
      }
    }
    if (!grew && (newest_end_ > through || !visited_and_grew(newest_end_, newest_))) return;
  }
}

}  // namespace tidemark
