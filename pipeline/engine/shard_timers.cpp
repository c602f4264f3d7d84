#include "pipeline/engine/shard.hpp"

namespace tidemark {
namespace {

// The two clocks are read one after the other, so a smaller difference is not a step.
constexpr Duration smallest_step = 1s;
constexpr Duration largest_harmless_step = 1min;

}  // namespace

void Shard::advance_clock(const Clock& clock) {
  if (!clock.started()) return;
  const Duration before = std::exchange(clock_, clock).elapsed;
  const Time wall_at_zero = clock.wall - clock.elapsed;
  if (std::chrono::abs(wall_at_zero - wall_at_zero_) > smallest_step) {
    const Duration step_back = std::exchange(wall_at_zero_, wall_at_zero) - wall_at_zero;
    if (step_back > std::max(rules_.queries.front().max_lateness, largest_harmless_step))
      restart_devices_ahead();
    schedule_all();
  }
  if (timers_.next_due() <= clock.elapsed) {
    for (Device* device : timers_.take_due(clock.elapsed)) fire_timer(*device);
  }
  if (ids_.sweep_falls_between(before, clock.elapsed)) sweep_ids();
}

// A device that takes its time from this host followed the clock while it was ahead, and all that
// it sends now would be late. It starts afresh in a generation of its own, which adds to the old
// one.
void Shard::restart_devices_ahead() {
  const auto is_ahead = [&](const Device& device) {
    return device.watermark.time - clock_.wall > rules_.queries.front().max_lateness ||
           device.floor > clock_.wall;
  };
  for (Device* device : table_.select(is_ahead)) {
    table_.take(*device);
    release(*device);
    device->watermark = {};
    device->latest_end = device->floor = long_ago;
    device->generation = derive_generation(device->generation, hash_of(bytes_of(clock_)));
    table_.shelve(*device);
  }
  // No floor covers the windows that were sent while the clock was ahead, so any device that is
  // not known, now or later, needs a new generation too. Every shard derives the same one.
  floor_ = long_ago;
  floor_resets_ = hash_together(hash_of(bytes_of(clock_)), floor_resets_);
}

void Shard::fire_timer(Device& device) {
  const Duration now = clock_.elapsed;
  // Forgetting cannot be undone, so the wall clock of now and that of the last upload must agree.
  const Duration forget_at = std::max(device.forget_at, too_old_at(device));
  const Duration idle_due = send_idle_panes(device, std::min(now, forget_at));
  if (forget_at <= now) {
    table_.take(device);
    forget(device);
    return;
  }
  if (device.watermark.pause_ends <= now) {
    device.watermark.end_pause(rules_.queries.front());
    table_.release_expired(device);
  }
  schedule(device, idle_due);
}

// Returns when the next idle pane may be due.
Duration Shard::send_idle_panes(Device& device, Duration through) {
  const Duration idle = rules_.queries.front().idle;
  if (idle == forever) return forever;
  Duration next_due = forever;
  auto interval = device.intervals.lower_bound(std::max(device.next_end, device.unreported_from));
  device.unreported_from = never;
  for (; interval != device.intervals.end(); ++interval) {
    const Time end = interval->first;
    for (Window& window : interval->second) {
      if (!window.has_unreported_changes()) continue;
      const Duration due = std::max(end - wall_at_zero_, window.changed_at) + idle;
      if (due <= through) {
        send(device, end, window, Timing::idle);
      } else {
        next_due = std::min(next_due, due);
        device.unreported_from = std::min(device.unreported_from, end);
      }
    }
  }
  return next_due;
}

void Shard::schedule(Device& device, Duration idle_due) {
  if (device.next_end == never) idle_due = forever;
  const Duration forget_at = std::max(device.forget_at, too_old_at(device));
  timers_.fire_by(device, std::min({idle_due, device.watermark.pause_ends, forget_at}));
}

// After a step of the clock or a load, any idle pane may be due at once.
void Shard::schedule_all() {
  table_.for_each([&](Device& device) { schedule(device, clock_.elapsed); });
}

// The elapsed time from which anything for the device's windows would be too old.
Duration Shard::too_old_at(const Device& device) const {
  if (rules_.max_offline == forever) return forever;
  if (!clock_.started()) return -forever;
  return std::max(device.latest_end, device.watermark.time) + rules_.max_offline - wall_at_zero_;
}

}  // namespace tidemark
