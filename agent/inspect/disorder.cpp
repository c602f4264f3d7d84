#include "agent/inspect/disorder.hpp"

#include <algorithm>
#include <numeric>

namespace tidemark {

void Disorder::Histogram::add(Duration duration) {
  ++counts.at(std::ranges::lower_bound(delays, duration) - delays.begin());
  ++total;
}

std::uint64_t Disorder::Histogram::beyond(std::size_t delay) const {
  return std::accumulate(counts.begin() + delay + 1, counts.end(), std::uint64_t{0});
}

std::size_t Disorder::Histogram::used_delays() const {
  std::size_t last = 0;
  while (beyond(last) > 0) ++last;
  return last + 1;
}

Time Disorder::Front::judge(Time time, std::uint64_t of_upload) {
  if (std::exchange(upload, of_upload) != of_upload) before_upload = newest;
  newest = std::max(newest, time);
  return before_upload;
}

void Disorder::add(std::string_view device_name, Time time) {
  overall_.add(front_.judge(time, upload_) - time);
  Device* const device = devices_.find_or_add(device_name);
  if (device == nullptr) return;
  if (device->records > 0 && time - device->front.newest > longest_useful_delay)
    device->back_since = time;
  const Time front = device->front.judge(time, upload_);
  ++device->records;
  device->behind += front > time ? 1 : 0;
  device->worst = std::max(device->worst, front - time);
  worst_ = std::max(worst_, device->worst);
  in_device_.add(front - time);
  if (time >= std::min(front, std::max(device->back_since, front - longest_useful_delay)))
    outside_backlogs_.add(front - time);
  // A window is sent as soon as the watermark reaches its end.
  if (has_plain_windows()) past_window_.add(front - first_end_after(time) + 1ms);
}

bool Disorder::has_plain_windows() const {
  return query_.kind == WindowKind::grid && query_.timezone.empty() && query_.by_device &&
         !query_.by_arrival && query_.slide < query_.window;
}

Time Disorder::first_end_after(Time time) const {
  const Duration step = query_.slide == 0ms ? query_.window : query_.slide;
  const Duration past_end = (time.time_since_epoch() - query_.offset - query_.window) % step;
  return time - past_end + (past_end < 0ms ? 0ms : step);
}

}  // namespace tidemark
