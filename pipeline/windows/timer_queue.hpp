#pragma once

#include <absl/container/btree_set.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "pipeline/windows/group.hpp"

namespace tidemark {

// At most one timer for each group, which keeps its due time in the member `place`.
template <Duration Group::* place>
class TimerQueue {
 public:
  // `forever` cancels it.
  void set(Group& group, Duration due) {
    due = std::min(due, forever);
    if (due == group.*place) return;
    if (group.*place != forever) timers_.erase({group.*place, group.hash, &group});
    group.*place = due;
    if (due != forever) timers_.insert({due, group.hash, &group});
  }

  // For timers that may be early: putting off a deadline is then free, and the group works out what
  // is really due when its timer fires.
  void fire_by(Group& group, Duration due) {
    if (due < group.*place) set(group, due);
  }

  [[nodiscard]] Duration next_due() const {
    return timers_.empty() ? forever : timers_.begin()->due;
  }
  [[nodiscard]] Group* next() const { return timers_.empty() ? nullptr : timers_.begin()->group; }

  // Adds to `due`.
  void take_due(Duration now, std::vector<Group*>& due) {
    auto timer = timers_.begin();
    for (; timer != timers_.end() && timer->due <= now; ++timer) {
      timer->group->*place = forever;
      due.push_back(timer->group);
    }
    timers_.erase(timers_.begin(), timer);
  }

 private:
  struct Timer {
    Duration due;
    std::uint64_t hash;
    Group* group;

    // Output must not depend on addresses.
    bool operator<(const Timer& other) const {
      if (due != other.due || hash != other.hash)
        return std::tie(due, hash) < std::tie(other.due, other.hash);
      return group != other.group && group->id < other.group->id;
    }
  };

  absl::btree_set<Timer> timers_;
};

// Nor may output depend on how early a timer was.
inline void put_in_fixed_order(std::vector<Group*>& groups) {
  std::ranges::sort(groups, {},
                    [](const Group* group) { return std::tie(group->hash, group->id); });
  groups.erase(std::ranges::unique(groups).begin(), groups.end());
}

}  // namespace tidemark
