#include "pipeline/query/window_grid.hpp"

#include <stdexcept>

namespace tidemark {
namespace {

std::int64_t floor_to_multiple(std::int64_t value, std::int64_t step) {
  const auto remainder = value % step;
  return value - (remainder < 0 ? remainder + step : remainder);
}

Bounds local_days_around(Time time, std::int64_t days, const cctz::time_zone& zone) {
  const cctz::civil_day epoch;
  const cctz::civil_day today(cctz::convert(std::chrono::floor<std::chrono::seconds>(time), zone));
  auto first = epoch + floor_to_multiple(today - epoch, days);
  const auto midnight = [&](cctz::civil_day day) { return Time{cctz::convert(day, zone)}; };
  // Where clocks go back across midnight, the repeated part of the old day lies in the new window.
  if (time >= midnight(first + days)) first += days;
  return {midnight(first), midnight(first + days)};
}

}  // namespace

cctz::time_zone load_timezone(const std::string& name) {
  cctz::time_zone zone;
  if (!cctz::load_time_zone(name, &zone)) {
    throw std::invalid_argument("'" + name + "' is not an IANA time zone such as Europe/Berlin");
  }
  return zone;
}

WindowGrid::WindowGrid(const Query& query) : size_(query.window) {
  if (!query.timezone.empty()) zone_ = load_timezone(query.timezone);
}

Bounds WindowGrid::compute(Time time) const {
  if (zone_) return local_days_around(time, size_ / 24h, *zone_);
  const Time start{Duration{floor_to_multiple(epoch_ms(time), size_.count())}};
  return {start, start + size_};
}

}  // namespace tidemark
