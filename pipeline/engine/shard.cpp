#include "pipeline/engine/shard.hpp"

#include <bit>

namespace tidemark {
namespace {

// Far above honest use: a week of 10-second windows for 16 series is under a million.
constexpr std::size_t most_series_per_device = 20'000;
constexpr std::size_t most_windows_per_device = 2'000'000;
// Nor may one device take more than this part of its shard's memory.
constexpr std::uint64_t largest_share_divisor = 2;

Interval* find_interval(Device& device, Time end) {
  auto& intervals = device.intervals;
  if (intervals.empty() || end > device.latest_end) return nullptr;
  if (auto& newest = *intervals.rbegin(); newest.first == end) return &newest.second;
  const auto found = intervals.find(end);
  return found == intervals.end() ? nullptr : &found->second;
}

}  // namespace

void ShardStats::merge(const ShardStats& other) {
  std::ranges::transform(outcomes, other.outcomes, outcomes.begin(), std::plus{});
  duplicate_readings += other.duplicate_readings;
  panes += other.panes;
  devices += other.devices;
  windows += other.windows;
  state_bytes += other.state_bytes;
  ids_dropped_through = std::max(ids_dropped_through, other.ids_dropped_through);
  next_timer = std::min(next_timer, other.next_timer);
}

Shard::Shard(const Rules& rules, std::uint32_t index, ResultSink& sink)
    : rules_(rules),
      index_(index),
      sink_(sink),
      grid_(rules.queries.front()),
      ids_(rules.dedup, rules.id_bytes_per_shard()) {}

void Shard::apply(const Clock& clock, const Batch& batch) {
  advance_clock(clock);
  name_of_text_.assign(batch.text_ends.size(), unresolved);
  auto upload_clock = batch.upload_clocks.begin();
  const Event* next_event = batch.events.data();
  for (const Run& run : batch.runs) {
    const std::span events(next_event, run.events);
    next_event += run.events;
    if (run.opens_upload) {
      finish_upload();
      if (upload_clock != batch.upload_clocks.end()) advance_clock(*upload_clock++);
    }
    if (shard_of(batch.text_hashes[run.device], rules_.shards) != index_) continue;
    if (run.duplicate) {
      stats_.duplicate_readings += std::ranges::count_if(events, &Event::is_reading);
    } else {
      apply_run(batch, run.device, events);
    }
  }
  finish_upload();
  for (const NameId name : name_of_text_) {
    if (name != unresolved) table_.names.release(name);
  }
}

void Shard::apply_run(const Batch& batch, TextId device, std::span<const Event> events) {
  RunState run{.id = batch.hashed_text(device)};
  SeenIds::OfDevice* ids = nullptr;
  for (const Event& event : events) {
    if (event.role != Event::Role::continues_record) in_duplicate_ = false;
    if (event.set_aside != Reason::none) [[unlikely]] {
      set_aside(batch, run, event, event.set_aside);
    } else if (in_duplicate_) {
      stats_.duplicate_readings += event.is_reading() ? 1 : 0;
    } else if (event.kind == Event::Kind::id) {
      if (ids == nullptr)
        ids = &ids_.of(run.id, static_cast<std::size_t>(
                                   std::ranges::count(events, Event::Kind::id, &Event::kind)));
      const Time sent = event.stamped ? never : event.time;
      const SeenIds::Seen seen{SeenIds::Seen::seconds(sent.time_since_epoch()),
                               SeenIds::Seen::seconds(clock_.elapsed)};
      in_duplicate_ = !ids_.remember(*ids, std::bit_cast<std::uint64_t>(event.value), seen);
    } else if (run.device == nullptr && !touch(run)) {
      set_aside(batch, run, event, Reason::over_limit);
    } else if (auto& times = touched_[run.device->upload_slot].times;
               event.kind == Event::Kind::promise) {
      times.promise = std::max(times.promise, event.time);
    } else {
      times.note(event.time);
      if (!event.is_reading()) continue;
      if (const Reason reason = count_reading(batch, run, event); reason != Reason::none) {
        set_aside(batch, run, event, reason);
      }
    }
  }
  if (ids_.over_budget()) sweep_ids();
}

// Takes the run's device off its shelf until the upload ends. False if there is no room for it.
bool Shard::touch(RunState& run) {
  Device* device = table_.find(run.id);
  if (device == nullptr) {
    if (!make_room(false)) return false;
    device = &table_.add(run.id);
    device->generation = generation_of_newcomers();
    device->floor = floor_;
  } else if (device->upload_slot == Device::not_in_upload) {
    table_.take(*device);
  }
  if (device->upload_slot == Device::not_in_upload) {
    device->upload_slot = static_cast<std::uint32_t>(touched_.size());
    touched_.push_back({device, {}});
  }
  run.device = device;
  return true;
}

// The watermark only moves in finish_upload, so it stands here as it did before the upload.
Reason Shard::count_reading(const Batch& batch, RunState& run, const Event& reading) {
  Device& device = *run.device;
  const Time end = grid_.window_of(reading.time).end;
  if (end != run.end) {
    if (device.watermark.has_expired(end)) return Reason::late;
    if (end <= device.floor) return Reason::over_limit;
    run.end = end;
    run.interval = find_interval(device, end);
  }

  NameId& name = name_of_text_[reading.name];
  if (name == unresolved) {
    name = table_.names.find(batch.hashed_text(reading.name)).value_or(unresolved);
    if (name != unresolved) table_.names.retain(name);
  }
  Window* window = run.interval != nullptr ? run.interval->find(name) : nullptr;
  if (window == nullptr) window = begin_window(batch, run, reading.name);
  if (window == nullptr || window->totals.full()) return Reason::over_limit;

  if (reading.kind == Event::Kind::reading) {
    window->totals.add(reading.value);
  } else {
    window->totals.add_valueless();
  }
  if (!window->has_unreported_changes()) {
    window->changed_at = clock_.elapsed;
    device.unreported_from = std::min(device.unreported_from, end);
    if (device.watermark.has_passed(end))
      late_changes_.push_back({&device, end, run.interval, name});
  }
  ++stats_.outcomes[static_cast<std::size_t>(Reason::none)];
  return Reason::none;
}

Window* Shard::begin_window(const Batch& batch, RunState& run, TextId name) {
  Device& device = *run.device;
  const bool capped = device.windows >= most_windows_per_device ||
                      device.accounted_bytes + device.name_bytes >
                          rules_.window_bytes_per_shard() / largest_share_divisor ||
                      (run.interval != nullptr && run.interval->size() >= most_series_per_device);
  if (capped || !make_room(device.uploads > 0)) return nullptr;

  NameId& id = name_of_text_[name];
  if (id == unresolved) {
    const auto before = table_.names.size_bytes();
    id = table_.names.acquire(batch.hashed_text(name));
    device.name_bytes += static_cast<std::uint32_t>(table_.names.size_bytes() - before);
  }
  if (run.interval == nullptr) run.interval = &table_.add_interval(device, run.end);
  return &table_.add_window(device, *run.interval, id);
}

void Shard::finish_upload() {
  for (const auto& [device, end, interval, name] : late_changes_) {
    send(*device, end, *interval->find(name), Timing::late);
  }
  late_changes_.clear();

  for (const auto& [device, times] : touched_) {
    device->watermark.advance(times, device->uploads == 0, rules_.queries.front(), clock_.elapsed);
    send_passed_windows(*device, device->watermark.time);
    table_.release_through(*device, device->watermark.expired_through);
    device->uploads = device->uploads == 0 ? 1 : 2;
    device->upload_slot = Device::not_in_upload;
    device->forget_at = std::max(device->forget_at, too_old_at(*device));
    schedule(*device, clock_.elapsed + rules_.queries.front().idle);
    table_.shelve(*device);
  }
  touched_.clear();
  table_.newcomer_bytes = 0;
}

void Shard::send_passed_windows(Device& device, Time through) {
  if (device.next_end > through) return;
  auto interval = device.intervals.lower_bound(device.next_end);
  for (; interval != device.intervals.end() && interval->first <= through; ++interval) {
    for (Window& window : interval->second) send(device, interval->first, window, Timing::on_time);
  }
  device.next_end = interval == device.intervals.end() ? never : interval->first;
}

void Shard::close_windows() {
  table_.for_each([&](Device& device) { send_passed_windows(device, never); });
}

void Shard::send(Device& device, Time end, Window& window, Timing timing) {
  const bool sent =
      sink_.put(Pane{device.generation, device.id, table_.names.text(window.name),
                     grid_.window_ending(end), window.panes_sent++, timing, window.totals});
  window.changed_at = forever;
  ++stats_.panes;
  // A device that lost its state goes on in a new generation, which adds to the old one. What the
  // old one has reported must not be in it.
  if (!sent && has_lost_state(device)) window.totals = {};
}

void Shard::set_aside(const Batch& batch, const RunState& run, const Event& event, Reason reason) {
  SideRecord record;
  if (reason == Reason::invalid) {
    record.message = batch.text(event.name);
    record.raw = batch.text(event.name + 1);
  } else if (event.is_reading()) {
    record.device = run.id.text;
    record.name = batch.text(event.name);
    record.time = event.time;
    if (event.kind == Event::Kind::reading) record.value = event.value;
    if (run.device != nullptr) record.watermark = run.device->watermark.time;
  } else {
    return;
  }
  record.reason = reason;
  record.seq = side_records_++ * rules_.shards + index_;
  ++stats_.outcomes.at(static_cast<std::size_t>(reason));
  sink_.put(record);
}

ShardStats Shard::stats() const {
  ShardStats stats = stats_;
  stats.devices = table_.size();
  stats.windows = table_.windows();
  stats.state_bytes = table_.size_bytes() + ids_.size_bytes();
  stats.ids_dropped_through = ids_.dropped_through();
  stats.next_timer = timers_.next_due();
  return stats;
}

}  // namespace tidemark
