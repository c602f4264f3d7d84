#include "pipeline/windows/timeline.hpp"

namespace tidemark {

Timeline::Place Timeline::search(Time time) {
  if (!older_ || time >= older_->rbegin()->first) return {newest_end_, &newest_};
  auto& [end, window] = *older_->upper_bound(time);
  return {end, &window};
}

Window& Timeline::add(Time end, Window window) {
  if (!empty()) {
    if (!older_) older_ = std::make_unique<absl::btree_map<Time, Window>>();
    if (end < newest_end_) return older_->try_emplace(end, std::move(window)).first->second;
    older_->try_emplace(older_->end(), newest_end_, std::move(newest_));
  }
  newest_end_ = end;
  return newest_ = std::move(window);
}

Window Timeline::remove(Time end) {
  if (!older_) {
    newest_end_ = long_ago;
    return std::exchange(newest_, {});
  }
  const bool is_newest = end == newest_end_;
  const auto place = is_newest            ? std::prev(older_->end())
                     : end == first_end() ? older_->begin()
                                          : older_->find(end);
  Window window = std::move(place->second);
  if (is_newest) {
    newest_end_ = place->first;
    std::swap(window, newest_);
  }
  older_->erase(place);
  if (older_->empty()) older_.reset();
  return window;
}

Window& Timeline::extend(Time end, Time new_end) {
  if (end != newest_end_) return add(new_end, remove(end));
  newest_end_ = new_end;
  return newest_;
}

}  // namespace tidemark
