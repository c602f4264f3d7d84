#pragma once

#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "pipeline/time.hpp"

namespace tidemark {

struct FleetOptions {
  std::uint64_t devices = 0;
  std::uint64_t seed = 0;
  Duration duration{};
  Duration interval{};  // Between a device's readings.
  Duration upload_interval{};
  double disorder = 0;  // The share of readings that miss their upload and go with the next.
  // Shares of the devices.
  double outages = 0;
  double wrong_clocks = 0;
  double stragglers = 0;
};

// Devices that misbehave as real ones do. The same options and start give the same uploads.
class Fleet {
 public:
  struct Reading {
    Time time;
    std::string_view name;
    double value;
  };
  struct Upload {
    std::string_view device;
    std::vector<Reading> readings;
    std::optional<Time> promise;
  };
  struct Listener {
    std::function<void(const Upload&)> upload;
    std::function<void(std::string_view device, const std::string& news)> news;
  };

  Fleet(const FleetOptions& options, Time start);

  [[nodiscard]] bool done() const { return now_ >= end_; }
  // When the next round of uploads is due.
  [[nodiscard]] Time next_round() const { return std::min(now_ + options_.upload_interval, end_); }
  // In the last, every device sends all that it holds, and promises that nothing older will follow.
  void run_round(const Listener& listener);

 private:
  struct Device {
    std::string id;
    Time next_reading;
    Duration clock_error{};
    Time offline_from = never;
    Time offline_until = never;
    bool sends_newest_first = false;
    Time straggles_at = never;
    double temperature = 0;
    std::vector<Reading> held;
  };

  std::vector<Device*> pick(double share);
  void take_readings(Device& device);
  void upload(Device& device, const Listener& listener);
  void send_backlog(Device& device, const Listener& listener);
  // Its own arithmetic: the standard's distributions differ between libraries.
  double uniform() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  Duration part_of(Duration whole, double least, double most);

  const FleetOptions options_;
  std::mt19937_64 random_;
  Time now_;
  const Time end_;
  std::vector<Device> devices_;
  std::size_t next_pick_ = 0;
};

}  // namespace tidemark
