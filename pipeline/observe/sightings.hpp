#pragma once

#include <string>

#include "pipeline/observe/stats.hpp"

// What the lanes tell an operator of devices. Times are the wall clock's, and `long_ago` if
// unknown.
namespace tidemark {

// One device's part of one upload.
struct Sample {
  std::string device;
  Time arrival;
  Time oldest;
  Time newest;
  Time watermark;  // After it.
  std::uint32_t readings = 0;
  Fate fate = Fate::counted;  // If any reading was set aside, that of the last such.
};

// What was last set aside for a device.
struct SetAsideNote {
  std::string device;  // Empty for all records whose device is not known.
  Time at = long_ago;
  Time newest_in_upload = long_ago;
  ReasonCounts counts{};

  // As in `SideRecord`.
  Reason reason = Reason::none;
  std::optional<std::uint32_t> query;
  std::string name;
  Time time = long_ago;
  std::optional<double> value;
  Time watermark = long_ago;
  std::string message;
};

struct WindowValues {
  std::string name;
  std::string key;
  Bounds bounds;
  std::optional<std::int64_t> index;
  std::vector<double> values;  // One for each of the query's aggregates.
};

struct PaneSighting : WindowValues {
  Time at;
  std::uint32_t query = 0;
  std::uint32_t number = 0;
  Timing timing = Timing::on_time;
  bool retract = false;
};

struct HeldWindow : WindowValues {
  bool is_slice = false;
  bool is_passed = false;
  bool has_unreported_changes = false;
  std::uint32_t panes_sent = 0;
};

// A device as one query knows it.
struct DeviceView {
  std::string device;
  std::uint32_t query = 0;
  Time heard_at = long_ago;
  Time newest = long_ago;
  Time watermark = long_ago;
  Time fleet_watermark = long_ago;
  Time expired_through = long_ago;
  Time catching_up_until = long_ago;
  std::uint64_t series = 0;
  std::uint64_t window_count = 0;
  std::vector<HeldWindow> windows;
};

// The answer to a question, from one lane or from all. Each question fills only some parts.
struct Sightings {
  static constexpr std::size_t most_views = 20;
  static constexpr std::size_t most_notes = 50;
  static constexpr std::size_t most_names = 20;

  bool is_complete = true;
  std::vector<DeviceView> views;
  std::vector<SetAsideNote> notes;
  std::vector<Sample> samples;
  std::vector<Sample> watched_samples;
  std::vector<PaneSighting> watched_panes;
  std::vector<std::string> names;

  [[nodiscard]] bool knows_device() const { return !views.empty() || !notes.empty(); }

  void merge(Sightings other);
  // Samples by arrival, notes newest first with one for each device, and names by spelling.
  void put_in_order();
};

}  // namespace tidemark
