#include "pipeline/query/totals.hpp"

namespace tidemark {

void Totals::add_details(const Reading& reading) {
  if (!details) {
    details = std::make_unique<Details>();
    details->distinct.resize(reading.distinct.size());
  }
  for (std::size_t field = 0; field < reading.distinct.size(); ++field) {
    if (reading.distinct[field] != 0) details->distinct[field].add(reading.distinct[field]);
  }
  if (!reading.has_value) return;
  const TimedValue timed{reading.time, reading.value};
  add_values({.origin = reading.value}, 1, timed, timed);
  if (reading.depth == Depth::quantiles) details->quantiles.add(reading.value);
}

void Totals::add_details(const Totals& other) {
  const Details& more = *other.details;
  if (!details) {
    details = std::make_unique<Details>(more);
    return;
  }
  for (std::size_t field = 0; field < more.distinct.size(); ++field) {
    details->distinct[field].merge(more.distinct[field]);
  }
  if (other.values == 0) return;
  add_values(more.spread, other.values, more.first, more.last);
  details->quantiles.merge(more.quantiles);
}

// Of readings with one time, the one that came first is the first.
void Totals::add_values(const Spread& spread, std::uint64_t count, TimedValue first,
                        TimedValue last) {
  if (first.time < details->first.time) details->first = first;
  if (last.time >= details->last.time) details->last = last;
  Spread& own = details->spread;
  if (values == 0) {
    own = spread;
    return;
  }
  const double distance = (spread.origin - own.origin) + (spread.mean - own.mean);
  const double share = static_cast<double>(count) / static_cast<double>(values + count);
  own.mean += distance * share;
  own.squares += spread.squares + distance * distance * share * static_cast<double>(values);
}

std::size_t Totals::details_bytes() const {
  constexpr std::size_t bytes_per_details = 192;
  constexpr std::size_t bytes_per_distinct_field = 64;
  std::size_t bytes = bytes_per_details + details->quantiles.size_bytes();
  for (const DistinctSketch& sketch : details->distinct) {
    bytes += bytes_per_distinct_field + sketch.size_bytes();
  }
  return bytes;
}

}  // namespace tidemark
