#include "bench/end_to_end/load/totals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <stdexcept>
#include <utility>

namespace tidemark::load {

bool Totals::Aggregates::matches(const Aggregates& other) const {
  // The order of additions may move a sum's last bits; a wrong reading moves it by 0.01 or more.
  constexpr double sum_tolerance = 1e-3;
  const auto is_near = [](double truth, double given) {
    return std::abs(given - truth) <= truth / 100;
  };
  return count == other.count && min == other.min && max == other.max && users == other.users &&
         std::abs(sum - other.sum) < sum_tolerance && is_near(p50, other.p50) &&
         is_near(p99, other.p99);
}

std::string Totals::Aggregates::text() const {
  if (count == 0) return "nothing";
  return fmt::format("count {} sum {} min {} max {} p50 {} p99 {} users {}", count, sum, min, max,
                     p50, p99, users);
}

void Totals::Readings::add(const Aggregates& more) {
  aggregates.count += more.count;
  aggregates.sum += more.sum;
  aggregates.min = std::min(aggregates.min, more.min);
  aggregates.max = std::max(aggregates.max, more.max);
}

Totals::Aggregates Totals::Readings::finish() {
  std::ranges::sort(users);
  aggregates.users = std::ranges::unique(users).begin() - users.begin();
  if (!values.empty()) {
    std::ranges::sort(values);
    aggregates.p50 = values[(values.size() * 50 - 1) / 100];
    aggregates.p99 = values[(values.size() * 99 - 1) / 100];
  }
  return aggregates;
}

void Totals::expect(const Record& record) {
  if (record.is_broken) {
    ++broken_lines_;
    return;
  }
  const auto time = record.time.time_since_epoch();
  for (const Query& query : queries_) {
    const auto start = time - time % query.slide;
    for (const Reading& reading : record.readings) {
      Readings& slide =
          slides_[Key{&query, query.is_fleet ? "" : record.device, reading.series, start.count()}];
      if (!reading.hundredths) {
        slide.add({.count = 1});
        continue;
      }
      const double value = static_cast<double>(*reading.hundredths) / 100;
      slide.add({.count = 1, .sum = value, .min = value, .max = value});
      if (query.has_quantiles) slide.values.push_back(value);
      if (query.has_users) slide.users.push_back(record.user());
    }
  }
}

void Totals::make_windows() {
  boost::unordered_flat_map<Key, Readings> windows;
  for (const auto& [key, slide] : std::exchange(slides_, {})) {
    const auto& [query, device, name, start] = key;
    for (auto before = query->window - query->slide; before.count() >= 0; before -= query->slide) {
      Readings& window = windows[Key{query, device, name, start - before.count()}];
      window.add(slide.aggregates);
      std::ranges::copy(slide.values, std::back_inserter(window.values));
      std::ranges::copy(slide.users, std::back_inserter(window.users));
    }
  }
  for (auto& [key, readings] : windows) windows_[key].expected = readings.finish();
}

void Totals::receive(std::string_view lines, Instant arrival) {
  for (const auto line : std::views::split(lines, '\n')) {
    if (line.empty()) continue;
    try {
      const simdjson::dom::element result = parser_.parse(line.data(), line.size());
      if (std::string_view(result["type"]) == "side") {
        receive_side(result);
      } else {
        receive_pane(result, arrival);
      }
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format("bad result ({}): {}", error.what(),
                                           std::string_view(line.data(), line.size())));
    }
  }
}

void Totals::forget_results() {
  for (auto& entry : windows_) entry.second = {.expected = entry.second.expected};
  invalid_received_.clear();
}

std::vector<Totals::FirstPane> Totals::first_panes() const {
  std::vector<FirstPane> panes;
  for (const auto& [key, window] : windows_) {
    const auto& [query, device, name, start] = key;
    if (window.highest_pane < 0) continue;
    panes.push_back({device, Time(Time::duration(start)) + query->window, window.first_arrival});
  }
  return panes;
}

void Totals::receive_side(simdjson::dom::element result) {
  if (broken_lines_ == 0 || std::string_view(result["reason"]) != "invalid") {
    throw std::runtime_error("a sound reading was set aside");
  }
  invalid_received_.insert(std::int64_t(result["seq"]));
}

void Totals::receive_pane(simdjson::dom::element result, Instant arrival) {
  if (std::string_view(result["type"]) != "window") throw std::runtime_error("not a window");
  const auto query = std::ranges::find(queries_, std::string_view(result["query"]), &Query::name);
  if (query == queries_.end()) throw std::runtime_error("no such query");
  const std::string_view name = result["name"];
  const std::int64_t start = result["start"];
  const auto found =
      windows_.find(Key{&*query, query->is_fleet ? "" : std::string_view(result["device"]), name,
                        start - start % query->slide.count()});
  if (found == windows_.end()) throw std::runtime_error("nothing was sent for this window");

  Window& window = found->second;
  const std::int64_t pane = result["pane"];
  if (pane < window.highest_pane) return;
  if (window.highest_pane < 0) window.first_arrival = arrival;
  window.highest_pane = pane;
  window.received = {.count = result["count"]};
  if (!result["sum"].is_null()) {
    window.received.sum = result["sum"];
    window.received.min = result["min"];
    window.received.max = result["max"];
  }
  if (query->has_users) window.received.users = result["distinct_user"];
  if (query->has_quantiles) {
    window.received.p50 = result["p50"];
    window.received.p99 = result["p99"];
  }
}

std::optional<std::string> Totals::mismatch() const {
  if (invalid_received_.size() != broken_lines_) {
    return fmt::format("{} lines were broken, but {} were set aside", broken_lines_,
                       invalid_received_.size());
  }
  const auto is_wrong = [](const auto& entry) {
    return !entry.second.expected.matches(entry.second.received);
  };
  const auto example = std::ranges::find_if(windows_, is_wrong);
  if (example == windows_.end()) return std::nullopt;

  const auto& [query, device, name, start] = example->first;
  return fmt::format("{} of {} windows are wrong, such as {} {} {} at {}: expected {}, got {}",
                     std::ranges::count_if(windows_, is_wrong), windows_.size(), query->name,
                     device, name, start, example->second.expected.text(),
                     example->second.received.text());
}

}  // namespace tidemark::load
