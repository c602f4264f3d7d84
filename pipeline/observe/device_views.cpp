#include "pipeline/observe/device_views.hpp"

#include <set>

namespace tidemark {
namespace {

constexpr std::size_t most_windows_shown = 200;

Time on_the_wall(Duration elapsed, const Clock& now) { return now.wall + (elapsed - now.elapsed); }

HeldWindow view_window(const QueryState& state, const Group& group, const Series& series, Time end,
                       const Window& window, bool is_slice) {
  WindowId id = state.identify(group, series, end, window);
  if (is_slice) id.bounds = WindowGrid(state.grid).slice_of(end - 1ms).bounds;
  return {values_of(state, id, window.totals), is_slice, group.watermark.has_passed(end),
          window.has_unreported_changes(), window.panes_sent};
}

}  // namespace

WindowValues values_of(const QueryState& state, const WindowId& id, const Totals& totals) {
  return {std::string(id.name), canonical_key(state.plan.tags, id.tags), id.bounds, id.index(),
          state.plan.aggregates.results(totals)};
}

std::optional<DeviceView> view_device(const QueryState& state, std::string_view device,
                                      const Clock& now) {
  DeviceView view{.device = std::string(device), .query = state.place};
  if (state.query.is_fleet()) {
    const FleetWatermark::Heard* heard = state.fleet->find(device);
    if (heard == nullptr) return std::nullopt;
    view.heard_at = on_the_wall(heard->at, now);
    view.newest = heard->newest;
    view.watermark = heard->watermark;
    view.fleet_watermark = state.fleet->time;
    return view;
  }
  const Group* group = state.table.find(HashedText::of(device));
  if (group == nullptr) return std::nullopt;
  const Watermark watermark = state.fleet ? state.shared_watermark() : group->watermark;
  view.heard_at = group->heard_at;
  view.newest = group->newest;
  view.watermark = watermark.time;
  view.expired_through = watermark.expired_through;
  if (watermark.paused()) view.catching_up_until = on_the_wall(watermark.pause_ends, now);
  view.series = std::max(group->series.size(), group->slices ? group->slices->series.size() : 0);
  view.window_count = group->windows;
  return view;
}

std::vector<HeldWindow> view_windows(const QueryState& state, std::string_view device) {
  const Group* group = state.query.by_device ? state.table.find(HashedText::of(device)) : nullptr;
  std::vector<HeldWindow> windows;
  if (group == nullptr) return windows;
  const auto add_from = [&](const SeriesTable& table, std::size_t most, bool are_slices) {
    const std::size_t enough = windows.size() + most;
    for (const Series& series : table) {
      const auto each = std::max<std::size_t>(1, most / table.size());
      series.windows.for_newest(each, [&](Time end, const Window& window) {
        if (!window.is_blank())
          windows.push_back(view_window(state, *group, series, end, window, are_slices));
      });
      if (windows.size() >= enough) return;
    }
  };
  if (group->slices) add_from(group->slices->series, most_windows_shown / 2, true);
  add_from(group->series, most_windows_shown - windows.size(), false);
  std::ranges::stable_sort(windows, {}, [](const HeldWindow& window) {
    return std::tie(window.name, window.key, window.is_slice);
  });
  return windows;
}

std::vector<DeviceView> Laggards::look(const QueryState& state, const Clock& now) {
  if (state.query.is_fleet()) {
    lowest_ = state.fleet->furthest_behind(Sightings::most_views);
  } else {
    sweep(state.table);
  }
  std::vector<DeviceView> views;
  for (const std::string& device : lowest_) {
    if (auto view = view_device(state, device, now)) views.push_back(std::move(*view));
  }
  return views;
}

void Laggards::sweep(const GroupTable& table) {
  std::set<std::pair<Time, std::string_view>> lowest;
  Time highest_wanted = never;
  const auto consider = [&](const Group& group) {
    const Time watermark = group.watermark.time;
    if (watermark >= highest_wanted || watermark == long_ago) return;
    lowest.emplace(watermark, group.id);
    if (lowest.size() <= Sightings::most_views) return;
    lowest.erase(std::prev(lowest.end()));
    highest_wanted = lowest.rbegin()->first;
  };
  for (const std::string& device : lowest_) {
    if (const Group* group = table.find(HashedText::of(device))) consider(*group);
  }
  next_device_ = table.go_round(next_device_, devices_per_look_, consider);
  lowest_.clear();
  for (const auto& [watermark, device] : lowest) lowest_.emplace_back(device);
}

}  // namespace tidemark
