#pragma once

#include <deque>
#include <mutex>

#include "pipeline/time.hpp"

namespace tidemark {

// Remembers when an outbox's lines were stored, which the outbox itself does not. Times are
// uptimes.
class OutboxClock {
 public:
  // Both counts are of all the lines that the outbox has ever had.
  void note(std::uint64_t lines, std::uint64_t delivered_lines, Duration now) {
    const std::scoped_lock lock(mutex_);
    forget(delivered_lines);
    if (marks_.size() == most_marks) thin_out();
    marks_.push_back({lines, now});
  }

  // Of the first line after these, or zero if there is none.
  Duration age_after(std::uint64_t delivered_lines, Duration now) {
    const std::scoped_lock lock(mutex_);
    forget(delivered_lines);
    return marks_.empty() ? 0ms : std::max(0ms, now - marks_.front().stored_at);
  }

 private:
  struct Mark {
    std::uint64_t lines;
    Duration stored_at;
  };
  static constexpr std::size_t most_marks = 256;

  void forget(std::uint64_t delivered_lines) {
    while (!marks_.empty() && marks_.front().lines <= delivered_lines) marks_.pop_front();
  }

  // Joins the two marks that cover the least time, so that ages stay about right.
  void thin_out() {
    const auto gap_after = [](const auto& mark) {
      return std::next(mark)->stored_at - mark->stored_at;
    };
    auto closest = marks_.begin();
    for (auto mark = marks_.begin(); std::next(mark, 2) != marks_.end(); ++mark) {
      if (gap_after(mark) + gap_after(mark + 1) < gap_after(closest) + gap_after(closest + 1))
        closest = mark;
    }
    closest->lines = std::next(closest)->lines;
    marks_.erase(std::next(closest));
  }

  std::mutex mutex_;
  std::deque<Mark> marks_;
};

}  // namespace tidemark
