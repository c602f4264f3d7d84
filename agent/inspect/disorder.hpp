#pragma once

#include <array>
#include <vector>

#include "agent/inspect/tally.hpp"
#include "pipeline/query/query.hpp"

namespace tidemark {

// How far records lie behind the newest time of the uploads before theirs.
class Disorder {
 public:
  explicit Disorder(Query query) : query_(std::move(query)) {}

  void begin_upload() { ++upload_; }
  void add(std::string_view device, Time time);

  [[nodiscard]] std::string describe_devices() const { return devices_.describe_size(); }
  void print() const;

 private:
  // What is further behind, or fills a longer silence, is a backlog: no delay should wait for it.
  static constexpr Duration longest_useful_delay = 5min;
  static constexpr auto delays =
      std::to_array<Duration>({0ms, 100ms, 200ms, 500ms, 1s, 2s, 5s, 10s, 30s, 1min, 2min, 5min,
                               15min, 1h, 6h, 24h, 168h, forever});

  // Each count is of the durations over the delay before its own, and up to its own.
  struct Histogram {
    std::array<std::uint64_t, delays.size()> counts{};
    std::uint64_t total = 0;

    void add(Duration duration);
    [[nodiscard]] std::uint64_t beyond(std::size_t delay) const;
    [[nodiscard]] std::size_t used_delays() const;
  };

  // A watermark with no delay. Like a real one, it moves only between uploads.
  struct Front {
    Time before_upload = long_ago;
    Time newest = long_ago;
    std::uint64_t upload = 0;

    Time judge(Time time, std::uint64_t of_upload);
  };

  struct Device {
    Front front;
    Time back_since = long_ago;  // The end of its last long silence.
    std::uint64_t records = 0;
    std::uint64_t behind = 0;
    Duration worst{};
  };

  [[nodiscard]] bool has_plain_windows() const;
  [[nodiscard]] Time first_end_after(Time time) const;
  void print_histograms() const;
  void print_devices() const;
  void print_delays() const;
  void print_advice() const;

  const Query query_;
  std::uint64_t upload_ = 0;
  Tally<Device> devices_{100'000};
  Front front_;
  Duration worst_{};
  Histogram in_device_;
  Histogram outside_backlogs_;
  Histogram past_window_;
  Histogram overall_;
};

}  // namespace tidemark
