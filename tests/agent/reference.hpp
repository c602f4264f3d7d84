#pragma once

#include <optional>

#include "pipeline/events/judge.hpp"
#include "tests/support/lines.hpp"

namespace tidemark::test {

// The rules of docs/time.md as plainly as they can be put: one map, and a full scan for every step.
class Reference {
 public:
  struct Record {
    std::string device;
    Time time;
    std::string name;  // Empty for a promise.
    std::optional<double> value;
  };
  struct Upload {
    Time arrival;
    std::vector<Record> records;
  };

  Reference(Rules rules, const TimeLimits& limits) : rules_(std::move(rules)), limits_(limits) {}

  void apply(const Upload& upload) {
    clock_ = std::max(clock_, upload.arrival);
    fire_timers();
    std::map<std::string, std::vector<Record>> accepted;
    for (const Record& record : upload.records) {
      if (record.time > clock_ + limits_.max_future) {
        set_aside(record, Reason::future);
      } else if (record.time < clock_ - limits_.max_offline && !record.name.empty()) {
        set_aside(record, Reason::too_old);
      } else {
        accepted[record.device].push_back(record);
      }
    }
    for (const auto& [device, records] : accepted) apply(device, records);
  }

  Results finish() {
    for (auto& [id, device] : devices_) {
      for (auto& [key, window] : device.windows) {
        if (key.first > device.watermark) send(id, key, window, Timing::on_time);
      }
    }
    return results_;
  }

 private:
  using Key = std::pair<Time, std::string>;  // The end, and the name.
  struct Window {
    Totals totals;
    std::uint32_t panes = 0;
    std::optional<Time> changed;
  };
  struct Device {
    Time watermark = long_ago;
    Time expired = long_ago;
    std::optional<Time> pause_ends;
    std::map<Key, Window> windows;  // Even those that have expired.
  };

  void apply(const std::string& id, const std::vector<Record>& records) {
    const Query& query = rules_.queries.front();
    const bool is_first = !devices_.contains(id);
    Device& device = devices_[id];
    const Time before = device.watermark;
    bool has_straggler = false;
    for (const Record& record : records) {
      const Duration delay = record.name.empty() ? 0ms : query.max_delay;
      if (delay != forever) device.watermark = std::max(device.watermark, record.time - delay);
      if (record.name.empty()) continue;
      has_straggler = has_straggler || record.time < before - 5min;
      const Time end =
          record.time -
          (record.time.time_since_epoch() % query.window + query.window) % query.window +
          query.window;
      if (end <= device.expired) {
        set_aside(record, Reason::late, before);
        continue;
      }
      Window& window = device.windows[{end, record.name}];
      record.value ? window.totals.add(*record.value) : window.totals.add_valueless();
      window.changed = window.changed.value_or(clock_);
    }

    for (auto& [key, window] : device.windows) {
      if (key.first <= before && window.changed) send(id, key, window, Timing::late);
      if (before < key.first && key.first <= device.watermark)
        send(id, key, window, Timing::on_time);
    }
    if (query.pauses_to_catch_up &&
        (device.pause_ends ? has_straggler : is_first || device.watermark > before + 5min)) {
      device.pause_ends = clock_ + 10min;
    }
    if (!device.pause_ends) device.expired = device.watermark - query.max_lateness;
  }

  void fire_timers() {
    for (auto entry = devices_.begin(); entry != devices_.end();) {
      auto& [id, device] = *entry;
      const Time last_end =
          device.windows.empty() ? long_ago : device.windows.rbegin()->first.first;
      const Time forgotten = limits_.max_offline == forever
                                 ? never
                                 : std::max(last_end, device.watermark) + limits_.max_offline;
      for (auto& [key, window] : device.windows) {
        if (window.changed && std::max(key.first, *window.changed) + rules_.queries.front().idle <=
                                  std::min(clock_, forgotten)) {
          send(id, key, window, Timing::idle);
        }
        if (window.changed && forgotten <= clock_) send(id, key, window, Timing::flush);
      }
      if (device.pause_ends && *device.pause_ends <= clock_) {
        device.pause_ends.reset();
        device.expired = device.watermark - rules_.queries.front().max_lateness;
      }
      entry = forgotten <= clock_ ? devices_.erase(entry) : std::next(entry);
    }
  }

  void send(const std::string& id, const Key& key, Window& window, Timing timing) {
    const Pane pane{0,
                    id,
                    key.second,
                    {key.first - rules_.queries.front().window, key.first},
                    window.panes++,
                    timing,
                    window.totals};
    add_result(results_, std::string(encoder_->encode(pane)));
    window.changed.reset();
  }

  void set_aside(const Record& record, Reason reason, Time watermark = {}) {
    if (record.name.empty()) return;
    const SideRecord side{0,           reason,       record.device, record.name,
                          record.time, record.value, watermark};
    add_result(results_, without_seq(std::string(encoder_->encode(side))));
  }

  Rules rules_;
  TimeLimits limits_;
  std::unique_ptr<Encoder> encoder_ = ndjson_format().make_encoder(rules_);
  Time clock_ = long_ago;
  std::map<std::string, Device> devices_;
  Results results_;
};

}  // namespace tidemark::test
