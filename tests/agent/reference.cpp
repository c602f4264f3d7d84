#include "tests/agent/reference.hpp"

#include <cmath>

namespace tidemark::test {

Reference::Reference(const Rules& rules, std::uint32_t query, const TimeLimits& limits,
                     Results& results)
    : rules_(rules),
      place_(query),
      query_(rules.queries[query]),
      limits_(limits),
      results_(results) {}

void Reference::apply(const Upload& upload) {
  move_clock(upload.arrival);
  std::map<std::string, std::vector<Record>> accepted;
  for (const Record& record : upload.records) {
    const bool is_future = record.time > clock_ + limits_.max_future;
    const bool is_too_old = record.time < clock_ - limits_.max_offline && !record.name.empty();
    if (is_future || is_too_old) {
      if (place_ == 0) set_aside(record, is_future ? Reason::future : Reason::too_old);
      if (!query_.by_arrival) continue;
    }
    accepted[record.device].push_back(record);
    if (!record.name.empty()) count(record);
  }
  for (const auto& [device, records] : accepted) {
    if (!is_shared()) advance_device(device, records);
    if (!is_shared() || query_.by_arrival) continue;
    Heard& heard = fleet_[device];
    heard.at = clock_;
    for (const Record& record : records)
      heard.watermark = std::max(heard.watermark, reached(record));
  }
  if (is_shared()) advance_shared();
}

void Reference::finish() {
  for (auto& [id, owner] : owners_) {
    advance(id, never, never);
    for (Window& window : owner.windows) {
      if (window.changed) send(id, window, Timing::flush);
    }
  }
}

void Reference::count(Record record) {
  if (!query_.where.empty() && record.value.value_or(0) <= 0 && record.user != "u1") return;
  if (query_.per_record) {
    record.name = "event";
    record.value.reset();
  }
  if (query_.by_arrival) record.time = clock_;
  Window blank{.name = record.name};
  if (!query_.tags.empty()) pack_field(blank.tags, record.site);
  const std::string id = query_.by_device ? record.device : blank.name + blank.tags;
  Owner& owner = owners_[id];
  if (is_shared()) {
    owner.watermark = shared_watermark_;
    owner.expired = shared_watermark_ - (query_.by_arrival ? 0ms : query_.max_lateness);
  }
  if (query_.kind == WindowKind::count) return add_to_count(id, blank, record);
  const bool counts = query_.kind == WindowKind::grid ? add_to_grid(owner, blank, record)
                                                      : add_to_session(owner, blank, record);
  if (!counts) set_aside(record, Reason::late, owner.watermark);
}

bool Reference::add_to_grid(Owner& owner, const Window& blank, const Record& record) {
  const Duration slide = query_.slide > 0ms ? query_.slide : query_.window;
  const Duration into = ((record.time.time_since_epoch() - query_.offset) % slide + slide) % slide;
  bool counts = into >= query_.window;
  for (Time start = record.time - into; start + query_.window > record.time; start -= slide) {
    const Bounds bounds{start, start + query_.window};
    if (bounds.end <= owner.expired) continue;
    auto window = std::ranges::find_if(owner.windows, [&](const Window& other) {
      return other.bounds == bounds && other.name == blank.name && other.tags == blank.tags;
    });
    if (window == owner.windows.end()) window = owner.windows.insert(window, blank);
    window->bounds = bounds;
    owner.latest = std::max(owner.latest, bounds.end);
    add(*window, record);
    counts = true;
  }
  return counts;
}

bool Reference::add_to_session(Owner& owner, Window merged, const Record& record) {
  const Bounds own{record.time, record.time + query_.window};
  merged.bounds = own;
  owner.windows.sort(
      [](const Window& left, const Window& right) { return left.bounds.end < right.bounds.end; });
  Bounds last_part{};
  owner.windows.remove_if([&](const Window& part) {
    if (part.name != merged.name || part.tags != merged.tags || part.bounds.end <= own.start ||
        own.end <= part.bounds.start)
      return false;
    merged.bounds = {std::min(merged.bounds.start, part.bounds.start),
                     std::max(merged.bounds.end, part.bounds.end)};
    std::ranges::copy(part.readings, std::back_inserter(merged.readings));
    std::ranges::copy(part.unreported, std::back_inserter(merged.unreported));
    std::ranges::copy(part.sent, std::back_inserter(merged.sent));
    if (part.changed) merged.changed = std::min(*part.changed, merged.changed.value_or(never));
    merged.panes = part.panes;
    last_part = part.bounds;
    return true;
  });
  if (merged.bounds.end <= owner.expired) return false;
  if (merged.bounds != last_part) merged.panes = 0;
  owner.latest = std::max(owner.latest, merged.bounds.end);
  add(owner.windows.emplace_back(std::move(merged)), record);
  return true;
}

void Reference::add_to_count(const std::string& id, Window blank, const Record& record) {
  Owner& owner = owners_[id];
  owner.latest = std::max(owner.latest, record.time);
  auto window = std::ranges::find_if(owner.windows, [&](const Window& other) {
    return other.name == blank.name && other.tags == blank.tags;
  });
  if (window == owner.windows.end()) {
    blank.bounds.end = first_count_window + owner.next_index[blank.name + blank.tags]++;
    window = owner.windows.insert(window, blank);
  }
  add(*window, record);
  if (window->readings.size() < query_.count) return;
  send(id, *window, Timing::on_time);
  owner.windows.erase(window);
}

void Reference::add(Window& window, const Record& record) {
  window.readings.emplace_back(++turn_, record);
  window.unreported.emplace_back(turn_, record);
  window.changed = window.changed.value_or(clock_);
}

// A shared watermark moves with the clock, so that is run through each moment at which anything can
// happen: times lie within a millisecond of a multiple of five seconds.
void Reference::move_clock(Time arrival) {
  const auto step_to = [&](Time now) {
    fire_timers(now - 1ms);
    clock_ = now;
    if (is_shared()) advance_shared();
    fire_timers(now);
  };
  if (is_shared() && clock_ != long_ago) {
    for (Time time = clock_; time < arrival; time += 5s) {
      for (const Duration after : {0ms, 1ms, 5s - 1ms}) step_to(time + after);
    }
  }
  step_to(std::max(clock_, arrival));
}

void Reference::fire_timers(Time now) {
  if (now < clock_) return;
  std::erase_if(owners_, [&](const auto& entry) {
    const std::string& id = entry.first;
    Owner& owner = owners_.at(id);
    const Time latest = is_shared() ? owner.latest : std::max(owner.latest, owner.watermark);
    const Time forgotten = rules_.max_offline == forever ? never : latest + rules_.max_offline;
    const Time through = std::min(now, forgotten);
    if (owner.pause_ends && *owner.pause_ends <= through) {
      owner.pause_ends.reset();
      advance(id, owner.watermark, owner.watermark - query_.max_lateness);
    }
    for (Window& window : owner.windows) {
      if (!window.changed) continue;
      const Time late = *window.changed + query_.late_delay;
      const Time early = *window.changed + query_.early;
      const Time idle = std::max(window.bounds.end, *window.changed) + query_.idle;
      if (window.bounds.end <= owner.watermark) {
        if (late <= through) send(id, window, Timing::late);
      } else if (std::min(early, idle) <= through) {
        send(id, window, early <= idle ? Timing::early : Timing::idle);
      }
      if (window.changed && forgotten <= now) send(id, window, Timing::flush);
    }
    if (forgotten <= now) owner.windows.clear();
    return forgotten <= now && query_.kind != WindowKind::count;
  });
}

Time Reference::reached(const Record& record) const {
  if (record.name.empty()) return record.time;
  return query_.max_delay == forever ? long_ago : record.time - query_.max_delay;
}

void Reference::advance_device(const std::string& id, const std::vector<Record>& records) {
  Owner& device = owners_[id];
  Time watermark = device.watermark;
  bool has_straggler = false;
  for (const Record& record : records) {
    watermark = std::max(watermark, reached(record));
    has_straggler =
        has_straggler || (!record.name.empty() && record.time < device.watermark - 5min);
  }
  const bool is_first = std::exchange(device.is_new, false);
  if (query_.pauses_to_catch_up &&
      (device.pause_ends ? has_straggler : is_first || watermark > device.watermark + 5min)) {
    device.pause_ends = clock_ + 10min;
  }
  advance(id, watermark, device.pause_ends ? device.expired : watermark - query_.max_lateness);
}

void Reference::advance_shared() {
  std::erase_if(fleet_,
                [&](const auto& entry) { return clock_ - entry.second.at > query_.max_lag; });
  Time highest = query_.by_arrival ? clock_ : clock_ - query_.max_lag;
  for (const auto& [device, candidate] : fleet_) {
    const auto there = std::ranges::count_if(
        fleet_, [&](const auto& other) { return other.second.watermark >= candidate.watermark; });
    if (static_cast<double>(there) >= query_.completeness * static_cast<double>(fleet_.size()))
      highest = std::max(highest, candidate.watermark);
  }
  shared_watermark_ = std::max(shared_watermark_, std::min(highest, clock_));
  const Duration lateness = query_.by_arrival ? 0ms : query_.max_lateness;
  for (const auto& [id, owner] : owners_)
    advance(id, shared_watermark_, shared_watermark_ - lateness);
}

void Reference::advance(const std::string& id, Time watermark, Time expired) {
  Owner& owner = owners_.at(id);
  for (Window& window : owner.windows) {
    const Time end = window.bounds.end;
    if (end <= owner.watermark) {
      if (window.changed && (query_.late_delay == 0ms || end <= expired))
        send(id, window, Timing::late);
    } else if (end <= watermark) {
      send(id, window, Timing::on_time);
    } else if (query_.early_count > 0 && window.unreported.size() >= query_.early_count) {
      send(id, window, Timing::early);
    }
  }
  owner.watermark = watermark;
  owner.expired = expired;
  owner.windows.remove_if([&](const Window& window) { return window.bounds.end <= expired; });
}

void Reference::send(const std::string& id, Window& window, Timing timing) {
  for (const auto& [bounds, retraction] : std::exchange(window.sent, {})) {
    const bool is_replaced = query_.panes == PaneMode::accumulating && bounds != window.bounds;
    if (query_.panes == PaneMode::retracting || is_replaced) add_result(results_, retraction);
  }

  auto readings = query_.panes == PaneMode::discarding ? window.unreported : window.readings;
  std::ranges::sort(readings, {}, [](const auto& reading) { return reading.first; });
  Totals totals;
  for (const auto& [turn, record] : readings) {
    const std::vector users(aggregates_.distinct_fields().size(), hash_of(record.user));
    totals.add({record.time, record.value.value_or(0), record.value.has_value(),
                aggregates_.depth(), users});
  }

  const Time end = window.bounds.end;
  const auto there = std::ranges::count_if(
      fleet_, [&](const auto& entry) { return entry.second.watermark >= end; });
  double completeness =
      static_cast<double>(there) / std::max<double>(1, static_cast<double>(fleet_.size()));
  if (query_.by_arrival) completeness = end <= shared_watermark_ ? 1 : 0;
  if (query_.by_device || query_.kind == WindowKind::count) completeness = NAN;

  Pane pane{{place_, 0, query_.by_device ? FieldText(id) : std::nullopt, window.name, window.tags,
             window.bounds},
            window.panes++,
            timing,
            totals,
            completeness};
  add_result(results_, std::string(encoder_->encode(pane)));
  pane.retract = true;
  window.sent.push_back({window.bounds, std::string(encoder_->encode(pane))});
  window.changed.reset();
  window.unreported.clear();
}

void Reference::set_aside(const Record& record, Reason reason, Time watermark) {
  if (record.name.empty()) return;
  std::vector<SideRecord::Field> fields;
  const auto columns = rules_.columns();
  for (const auto& [name, is_label] : columns) {
    if (is_label && name == "user") fields.push_back({name, record.user});
    if (is_label && name == "site" && record.site) fields.push_back({name, *record.site});
  }
  SideRecord side{0,           reason,      clock_,       record.device,
                  record.name, record.time, record.value, watermark};
  if (reason == Reason::late) side.query = place_;
  side.fields = fields;
  add_result(results_, without_seq(std::string(encoder_->encode(side))));
}

}  // namespace tidemark::test
