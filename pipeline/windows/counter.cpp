#include "pipeline/windows/counter.hpp"

namespace tidemark {
namespace {

// Far above honest use.
constexpr std::size_t most_series_per_device = 20'000;

std::uint64_t readings_in(const Reading&) { return 1; }
std::uint64_t readings_in(const Totals& totals) { return totals.readings; }

std::uint32_t add_saturating(std::uint32_t count, std::uint64_t more) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count + more, UINT32_MAX));
}

}  // namespace

Reason Counter::find_and_add(Group& group, const HashedText& key, const Reading& reading) {
  if (state_.query.kind == WindowKind::grid) return add_to_grid(group, key, reading.time, reading);
  if (state_.query.kind == WindowKind::session) return add_to_session(group, key, reading);
  return add_to_count(group, key, reading);
}

Reason Counter::add(Group& group, const HashedText& key, Time time, const Totals& totals) {
  return add_to_grid(group, key, time, totals);
}

Reason Counter::add_to_grid(Group& group, const HashedText& key, Time time, const auto& more) {
  const WindowGrid::Slice slice = state_.grid.slice_of(time);
  if (slice.is_hole()) {
    state_.counts.readings_in_holes += readings_in(more);
    return Reason::none;
  }
  if (group.watermark.has_expired(slice.last_end)) return Reason::late;
  if (slice.last_end <= group.floor) return Reason::over_limit;

  // It goes to its last window, or to the slice that stands for all that are not yet built.
  const Time built_through = group.built_through();
  const bool is_sliced = group.slices && slice.last_end > built_through;
  SeriesTable& table = is_sliced ? group.slices->series : group.series;
  const Time end = is_sliced ? slice.bounds.end : slice.last_end;
  Series* series = table.find(key, state_.table.names());
  Window* window = series != nullptr ? state_.table.find_window(group, *series, end) : nullptr;
  if (window == nullptr || (has_sketches_ && !state_.has_room(group))) {
    if (!has_room(group, table, series, key) || slice.last_end <= group.floor)
      return Reason::over_limit;
    if (series == nullptr) series = &state_.table.find_or_add(group, table, key);
    window = state_.table.find_window(group, *series, end);
    if (window == nullptr) window = &state_.table.add_window(group, *series, end);
  }

  if (!is_sliced) {
    add_to_window(group, *series, end, *window, more);
  } else {
    state_.table.change(group, *window, [&] { window->totals.add(more); });
    if (!window->has_unreported_changes()) {
      const Time first_end = state_.grid.window_after(std::max(time, built_through)).end;
      window->changed_at = state_.clock.elapsed;
      group.next_end = std::min(group.next_end, first_end);
      group.latest_end = std::max(group.latest_end, slice.last_end);
      state_.timers.fire_by(group, state_.idle_due(first_end, window->changed_at));
    }
  }
  const Time earlier_through = std::min(built_through, slice.last_end - 1ms);
  if (slice.first_end <= earlier_through)
    return add_to_earlier_windows(group, key, slice.first_end, earlier_through, more);
  if (!has_sketches_ && state_.query.early_count == 0) {
    recent_[key.hash % recent_.size()] = {state_.table.layout, &group,
                                          state_.table.names().text(series->key), slice.bounds,
                                          &window->totals};
  }
  return Reason::none;
}

Reason Counter::add_to_earlier_windows(Group& group, const HashedText& key, Time first_end,
                                       Time through, const auto& more) {
  Reason reason = Reason::none;
  Series* series = nullptr;
  const Time after = std::max(first_end - 1ms, group.watermark.expired_through);
  for (Time end = state_.grid.window_after(after).end; end <= through;
       end = state_.grid.window_after(end).end) {
    if (end <= group.floor) {
      reason = Reason::over_limit;
      continue;
    }
    if (series == nullptr) series = &state_.table.find_or_add(group, group.series, key);
    Window* window = state_.table.find_window(group, *series, end);
    if (window == nullptr) window = &state_.table.add_window(group, *series, end);
    add_to_window(group, *series, end, *window, more);
  }
  return reason;
}

// Every session in memory is unexpired, and none is shorter than the gap, so a reading meets two at
// most.
Reason Counter::add_to_session(Group& group, const HashedText& key, const Reading& reading) {
  const Bounds own{reading.time, reading.time + state_.query.window};
  Series* series = group.series.find(key, state_.table.names());
  const auto overlapping_after = [&](Time time) {
    const auto next = series != nullptr ? series->windows.first_after(time) : Timeline::Place{};
    return next.window != nullptr && next.window->history->start < own.end ? next
                                                                           : Timeline::Place{};
  };
  auto [end, window] = overlapping_after(own.start);
  if (window == nullptr && group.watermark.has_expired(own.end)) return Reason::late;
  if (window == nullptr || (has_sketches_ && !state_.has_room(group))) {
    if (!has_room(group, group.series, series, key)) return Reason::over_limit;
    const auto place = overlapping_after(own.start);
    end = place.end;
    window = place.window;
  }

  if (window == nullptr) {
    if (own.end <= group.floor) return Reason::over_limit;
    series = &state_.table.find_or_add(group, group.series, key);
    Window session;
    session.remember().start = own.start;
    window = &state_.table.add_window(group, *series, end = own.end, std::move(session));
  } else if (const auto second = overlapping_after(end); second.window != nullptr) {
    window = &join_sessions(group, *series, end, second.end);
    end = second.end;
    note_change(group, *series, end, *window);
  } else if (own.start < window->history->start || own.end > end) {
    window->history->start = std::min(window->history->start, own.start);
    window->panes_sent = 0;
    if (own.end > end) window = &series->windows.extend(std::exchange(end, own.end), own.end);
    note_change(group, *series, end, *window);
  }
  add_to_window(group, *series, end, *window, reading);
  return Reason::none;
}

Window& Counter::join_sessions(Group& group, Series& series, Time first_end, Time second_end) {
  Window joined = state_.table.remove_window(group, series, first_end);
  Window second = state_.table.remove_window(group, series, second_end);
  joined.totals.add(second.totals);
  joined.changed_at = std::min(joined.changed_at, second.changed_at);
  joined.unreported = add_saturating(joined.unreported, second.unreported);
  joined.panes_sent = 0;
  History& history = *joined.history;
  std::ranges::move(second.history->panes, std::back_inserter(history.panes));
  std::ranges::move(second.history->alerts, std::back_inserter(history.alerts));
  history.discarded.add(second.history->discarded);
  return state_.table.add_window(group, series, second_end, std::move(joined));
}

// A series always has one count window, which is blank after a full one and holds the index.
Reason Counter::add_to_count(Group& group, const HashedText& key, const Reading& reading) {
  Series* series = group.series.find(key, state_.table.names());
  if ((series == nullptr || has_sketches_) && !has_room(group, group.series, series, key))
    return Reason::over_limit;
  if (series == nullptr) {
    series = &state_.table.find_or_add(group, group.series, key);
    state_.table.add_window(group, *series, first_count_window);
  }
  group.latest_end = std::max(group.latest_end, reading.time);
  const auto [end, window] = series->windows.first_after(never);
  add_to_window(group, *series, end, *window, reading);
  const auto discarded = window->history ? window->history->discarded.readings : 0;
  if (window->totals.readings + discarded == state_.query.count)
    sender_.finish_count_window(group, *series, Timing::on_time);
  return Reason::none;
}

[[gnu::always_inline]] inline void Counter::add_to_window(Group& group, Series& series, Time end,
                                                          Window& window, const auto& more) {
  if (state_.plan.aggregates.depth() == Depth::basic) {
    window.totals.add(more);
  } else {
    state_.table.change(group, window, [&] { window.totals.add(more); });
  }
  if (!window.has_unreported_changes()) note_change(group, series, end, window);
  if (const std::uint32_t enough = state_.query.early_count; enough > 0) {
    const bool had_enough = window.unreported >= enough;
    window.unreported = add_saturating(window.unreported, readings_in(more));
    if (!had_enough && window.unreported >= enough)
      changes.push_back({&group, group.series.position_of(series), end});
  }
}

void Counter::note_change(Group& group, const Series& series, Time end, Window& window) {
  window.changed_at = std::min(window.changed_at, state_.clock.elapsed);
  QueryState::note_end(group, end);
  const Query& query = state_.query;
  const bool is_late_now = group.watermark.has_passed(end) && query.late_delay == 0ms;
  if (is_late_now || (query.early_count > 0 && window.unreported >= query.early_count)) {
    changes.push_back({&group, group.series.position_of(series), end});
  }
  if (is_late_now) return;
  group.unreported_from = std::min(group.unreported_from, end);
  state_.timers.fire_by(group, state_.next_trigger(group, end, window.changed_at).due);
}

bool Counter::has_room(Group& group, const SeriesTable& table, const Series* series,
                       const HashedText& key) {
  if (series == nullptr &&
      (table.size() >= most_series_per_device || key.text.size() > longest_key_bytes))
    return false;
  return state_.has_room(group) || make_room_(group);
}

}  // namespace tidemark
