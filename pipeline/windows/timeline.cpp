#include "pipeline/windows/timeline.hpp"

#include <utility>

namespace tidemark {

std::optional<SettledWindow> SettledWindow::of(Time end, const Window& window) {
  const Totals& totals = window.totals;
  if (window.has_unreported_changes() || totals.details || window.history) return std::nullopt;
  const SettledWindow settled{totals.sum,      totals.min,        totals.max,       ticks_of(end),
                              totals.readings, window.panes_sent, totals.values > 0};
  const bool fits = settled.end() == end && settled.readings == totals.readings &&
                    settled.panes_sent == window.panes_sent && !settled.is_woken() &&
                    (totals.values == 0 || totals.values == totals.readings);
  return fits ? std::optional(settled) : std::nullopt;
}

Window SettledWindow::wake() {
  Window window{.panes_sent = static_cast<std::uint32_t>(panes_sent)};
  panes_sent = 0;
  window.totals.sum = sum;
  window.totals.min = min;
  window.totals.max = max;
  window.totals.readings = readings;
  window.totals.values = has_values != 0 ? readings : 0;
  return window;
}

Timeline::Place Timeline::search(Time time) {
  if (older_open() == 0 || time >= older_->open.rbegin()->first) return {newest_end_, &newest_};
  auto& [end, window] = *older_->open.upper_bound(time);
  return {end, &window};
}

void Timeline::for_newest(std::size_t count,
                          const std::function<void(Time, const Window&)>& visit) const {
  if (empty()) return;
  visit(newest_end_, newest_);
  if (!older_) return;
  const auto& [open, settled] = *older_;
  auto next_open = open.rbegin();
  auto next_settled = settled.rbegin();
  while (--count > 0) {
    next_settled =
        std::find_if_not(next_settled, settled.rend(), std::mem_fn(&SettledWindow::is_woken));
    const bool has_settled = next_settled != settled.rend();
    if (next_open != open.rend() && (!has_settled || next_open->first > next_settled->end())) {
      visit(next_open->first, next_open->second);
      ++next_open;
    } else if (has_settled) {
      SettledWindow copy = *next_settled++;
      visit(copy.end(), copy.wake());
    } else {
      return;
    }
  }
}

Window& Timeline::add(Time end, Window window) {
  if (!empty()) {
    auto& open = older().open;
    if (end < newest_end_) return open.try_emplace(end, std::move(window)).first->second;
    open.try_emplace(open.end(), newest_end_, std::move(newest_));
  }
  newest_end_ = end;
  return newest_ = std::move(window);
}

Window Timeline::remove(Time end) {
  if (!older_) {
    newest_end_ = long_ago;
    return std::exchange(newest_, {});
  }
  auto& open = older_->open;
  const bool is_newest = end == newest_end_;
  const auto place = is_newest ? std::prev(open.end()) : open.find(end);
  Window window = std::move(place->second);
  if (is_newest) {
    newest_end_ = place->first;
    std::swap(window, newest_);
  }
  open.erase(place);
  drop_older_if_empty();
  return window;
}

Window& Timeline::extend(Time end, Time new_end) {
  if (end != newest_end_) return add(new_end, remove(end));
  newest_end_ = new_end;
  return newest_;
}

// Only at the back of the settled ones, where that is cheap.
std::size_t Timeline::settle_through(Time end) {
  if (older_open() == 0) return 0;
  auto& [open, settled] = *older_;
  const std::size_t before = settled.size();
  const auto first = open.upper_bound(settled.empty() ? long_ago : settled.back().end());
  auto next = first;
  for (; next != open.end() && next->first <= end; ++next) {
    const auto window = SettledWindow::of(next->first, next->second);
    if (!window) break;
    if (settled.size() == settled.capacity()) settled.reserve_back(settled.size() * 5 / 4 + 3);
    settled.push_back(*window);
  }
  open.erase(first, next);
  if (open.size() == 1 && settled.size() > before) {
    // A tree keeps the room that it once needed.
    auto last = std::exchange(open, {});
    open.try_emplace(last.begin()->first, std::move(last.begin()->second));
  }
  return settled.size() - before;
}

Window* Timeline::wake(Time end) {
  if (!older_ || end >= newest_end_) return nullptr;
  auto& [open, settled] = *older_;
  const auto found = std::ranges::lower_bound(settled, end, {}, &SettledWindow::end);
  if (found == settled.end() || found->end() != end || found->is_woken()) return nullptr;
  Window& window = open.try_emplace(end, found->wake()).first->second;
  while (!settled.empty() && settled.back().is_woken()) settled.pop_back();
  drop_settled_through(long_ago);
  return &window;
}

std::size_t Timeline::drop_settled_through(Time end) {
  if (!older_) return 0;
  Settled& settled = older_->settled;
  std::size_t dropped = 0;
  for (; !settled.empty() && (settled.front().end() <= end || settled.front().is_woken());
       settled.pop_front()) {
    dropped += settled.front().is_woken() ? 0 : 1;
  }
  if (4 * settled.size() < settled.capacity()) settled.shrink_to_fit();
  drop_older_if_empty();
  return dropped;
}

Timeline::Older& Timeline::older() {
  if (!older_) older_ = std::make_unique<Older>();
  return *older_;
}

void Timeline::drop_older_if_empty() {
  if (older_->open.empty() && older_->settled.empty()) older_.reset();
}

}  // namespace tidemark
