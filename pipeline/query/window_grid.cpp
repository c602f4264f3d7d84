#include "pipeline/query/window_grid.hpp"

#include <stdexcept>

namespace tidemark {

cctz::time_zone load_timezone(const std::string& name) {
  cctz::time_zone zone;
  if (!cctz::load_time_zone(name, &zone)) {
    throw std::invalid_argument("'" + name + "' is not an IANA time zone such as Europe/Berlin");
  }
  return zone;
}

WindowGrid::WindowGrid(const Query& query)
    : size_(query.window),
      slide_(query.slide > 0ms ? query.slide : query.window),
      offset_(query.offset) {
  if (!query.timezone.empty()) zone_ = load_timezone(query.timezone);
}

Time WindowGrid::edge(std::int64_t number, Duration into) const {
  const Duration since_epoch = offset_ + number * slide_ + into;
  if (!zone_) return Time{since_epoch};
  // A local time that the clocks skip or repeat stands for the first moment that reaches it.
  const auto seconds = std::chrono::floor<std::chrono::seconds>(since_epoch);
  return cctz::convert(cctz::civil_second() + seconds.count(), *zone_) + (since_epoch - seconds);
}

std::int64_t WindowGrid::first_after(Time time, Duration into) const {
  const Duration distance = time.time_since_epoch() - offset_ - into;
  std::int64_t number = distance / slide_ + (distance % slide_ < 0ms ? 0 : 1);
  if (!zone_) return number;
  while (edge(number, into) <= time) ++number;
  while (edge(number - 1, into) > time) --number;
  return number;
}

WindowGrid::Slice WindowGrid::compute_slice(Time time) const {
  const auto first = first_after(time, size_);
  const auto last = slide_ == size_ ? first : first_after(time, 0ms) - 1;
  const Time first_end = edge(first, size_);
  return {
      {std::max(edge(last, 0ms), edge(first - 1, size_)), std::min(edge(last + 1, 0ms), first_end)},
      first_end,
      edge(last, size_)};
}

}  // namespace tidemark
