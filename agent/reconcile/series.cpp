#include "agent/reconcile/series.hpp"

#include <algorithm>
#include <optional>

#include "pipeline/query/window_grid.hpp"

namespace tidemark::reconcile {
namespace {

using Visit = std::function<void(Span, Readings)>;

void cut_by_count(std::size_t count, Readings rest, const Visit& visit) {
  for (std::int64_t index = 0; !rest.empty(); ++index) {
    const Readings window = rest.first(std::min(count, rest.size()));
    visit({index, index + 1}, window);
    rest = rest.subspan(window.size());
  }
}

void cut_at_gaps(std::int64_t gap, Readings rest, const Visit& visit) {
  while (!rest.empty()) {
    std::size_t size = 1;
    while (size < rest.size() && rest[size].time < rest[size - 1].time + gap) ++size;
    visit({rest.front().time, rest[size - 1].time + gap}, rest.first(size));
    rest = rest.subspan(size);
  }
}

Readings from(std::int64_t time, Readings readings) {
  return {std::ranges::lower_bound(readings, time, {}, &Series::Reading::time), readings.end()};
}

void cut_on_grid(const Query& query, Readings rest, const Visit& visit) {
  const Duration slide = query.slide > 0ms ? query.slide : query.window;
  const auto zone =
      query.timezone.empty() ? std::nullopt : std::optional(load_timezone(query.timezone));
  const auto instant = [&](Duration local) {
    if (!zone) return local.count();
    const auto seconds = std::chrono::floor<std::chrono::seconds>(local);
    return epoch_ms(cctz::convert(cctz::civil_second() + seconds.count(), *zone) +
                    (local - seconds));
  };
  // No window that starts more than this before a reading can hold it, in any time zone.
  const Duration reach = query.window + (zone ? 24h : 0h);

  for (std::int64_t number = std::numeric_limits<std::int64_t>::min(); !rest.empty(); ++number) {
    number = std::max(number, (Duration(rest.front().time) - reach - query.offset) / slide);
    const Duration start = query.offset + number * slide;
    const Span span{instant(start), instant(start + query.window)};
    rest = from(span.start, rest);
    const std::size_t size = rest.size() - from(span.end, rest).size();
    if (size > 0) visit(span, rest.first(size));
  }
}

}  // namespace

void for_each_window(const Query& query, Series& series, const Visit& visit) {
  if (query.kind == WindowKind::count) return cut_by_count(query.count, series.readings, visit);
  std::ranges::sort(series.readings, {}, &Series::Reading::time);
  if (query.kind == WindowKind::grid) return cut_on_grid(query, series.readings, visit);
  cut_at_gaps(query.kind == WindowKind::session ? query.window.count() : 1, series.readings, visit);
}

}  // namespace tidemark::reconcile
