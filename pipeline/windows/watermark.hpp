#pragma once

#include <algorithm>

#include "pipeline/query/query.hpp"

namespace tidemark {

// What one upload showed of one device's time.
struct UploadTimes {
  Time oldest = never;
  Time newest = long_ago;
  Time promise = long_ago;

  void note(Time time) {
    oldest = std::min(oldest, time);
    newest = std::max(newest, time);
  }
  void merge(const UploadTimes& other) {
    oldest = std::min(oldest, other.oldest);
    newest = std::max(newest, other.newest);
    promise = std::max(promise, other.promise);
  }

  [[nodiscard]] bool empty() const { return newest == long_ago && promise == long_ago; }
  [[nodiscard]] Time watermark(Duration max_delay) const {
    return max_delay == forever ? promise : std::max(promise, newest - max_delay);
  }
};

// One device's watermark, and the rules for lateness that follow from it.
struct Watermark {
  static constexpr Duration catch_up_pause = 10min;

  Time time = long_ago;
  Time expired_through = long_ago;
  Duration pause_ends = forever;  // Elapsed time; `forever` while no pause is running.

  [[nodiscard]] bool has_passed(Time window_end) const { return window_end <= time; }
  [[nodiscard]] bool has_expired(Time window_end) const { return window_end <= expired_through; }
  [[nodiscard]] bool paused() const { return pause_ends != forever; }

  void advance(const UploadTimes& upload, bool first_upload, const Query& query, Duration now) {
    const Time before = time;
    time = std::max(time, upload.watermark(query.max_delay));

    const bool catching_up = paused() ? before - upload.oldest > query.max_lateness
                                      : first_upload || time - before > query.max_lateness;
    if (catching_up && query.pauses_to_catch_up) pause_ends = now + catch_up_pause;
    if (!paused()) end_pause(query);
  }

  void end_pause(const Query& query) {
    pause_ends = forever;
    expired_through = std::max(expired_through, time - query.max_lateness);
  }
};

}  // namespace tidemark
