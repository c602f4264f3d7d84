#include "bench/end_to_end/load/totals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <stdexcept>

namespace tidemark::load {

bool Totals::Aggregates::matches(const Aggregates& other) const {
  // The order of additions may move a sum's last bits; a wrong reading moves it by 0.01 or more.
  constexpr double sum_tolerance = 1e-6;
  return count == other.count && min == other.min && max == other.max &&
         std::abs(sum - other.sum) < sum_tolerance;
}

std::string Totals::Aggregates::text() const {
  return count == 0 ? "nothing"
                    : fmt::format("count {} sum {} min {} max {}", count, sum, min, max);
}

void Totals::expect(const Record& record) {
  const auto time = record.time.time_since_epoch();
  const auto start = time - time % window_length;
  for (const Reading& reading : record.readings) {
    const Key key{device_name(record.device), series_names[reading.series], start.count()};
    const double value = static_cast<double>(reading.hundredths) / 100;
    Aggregates& expected = windows_[key].expected;
    ++expected.count;
    expected.sum += value;
    expected.min = std::min(expected.min, value);
    expected.max = std::max(expected.max, value);
  }
}

void Totals::receive(std::string_view lines) {
  for (const auto line : std::views::split(lines, '\n')) {
    if (line.empty()) continue;
    try {
      receive_pane(parser_.parse(line.data(), line.size()));
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format("bad result ({}): {}", error.what(),
                                           std::string_view(line.data(), line.size())));
    }
  }
}

void Totals::receive_pane(simdjson::dom::element result) {
  if (std::string_view(result["type"]) != "window") throw std::runtime_error("not a window");
  const auto found =
      windows_.find(Key{std::string_view(result["device"]), std::string_view(result["name"]),
                        std::int64_t(result["start"])});
  if (found == windows_.end()) throw std::runtime_error("nothing was sent for this window");

  Window& window = found->second;
  const std::int64_t pane = result["pane"];
  if (pane < window.highest_pane) return;
  window.highest_pane = pane;
  window.received = {
      .count = result["count"], .sum = result["sum"], .min = result["min"], .max = result["max"]};
}

std::optional<std::string> Totals::mismatch() const {
  const auto is_wrong = [](const auto& entry) {
    return !entry.second.expected.matches(entry.second.received);
  };
  const auto example = std::ranges::find_if(windows_, is_wrong);
  if (example == windows_.end()) return std::nullopt;

  const auto& [device, name, start] = example->first;
  return fmt::format("{} of {} windows are wrong, such as {} {} at {}: expected {}, got {}",
                     std::ranges::count_if(windows_, is_wrong), windows_.size(), device, name,
                     start, example->second.expected.text(), example->second.received.text());
}

}  // namespace tidemark::load
