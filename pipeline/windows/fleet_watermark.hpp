#pragma once

#include <functional>
#include <memory>

#include "pipeline/hash.hpp"
#include "pipeline/windows/watermark.hpp"

namespace tidemark {

// The one watermark of all a query's keys: the highest time that enough of the devices heard lately
// have reached, kept between the clock minus the largest lag and the clock. With no lag, as for
// --time arrival, it is the clock.
class FleetWatermark {
 public:
  struct Heard {
    std::string device;
    Time watermark;
    Duration at;             // Elapsed time.
    Time newest = long_ago;  // Only for operators, and not stored.

    static void stored_fields(auto& of, auto& archive) { archive(of.device, of.watermark, of.at); }
  };

  // Newcomers for which `most_bytes` leaves no room have no say.
  FleetWatermark(const Query& query, std::uint64_t most_bytes);
  ~FleetWatermark();

  void hear(HashedText device, const UploadTimes& times, Duration now);
  // Recomputes the watermark. The clock must not skip `next_lapse`, when a device stops counting.
  void move_to(const Clock& clock);
  [[nodiscard]] Duration next_lapse() const;
  // The first elapsed time at which silence alone may bring it to `target`.
  [[nodiscard]] Duration may_reach(Time target, Time wall_at_zero) const;

  // The share of the devices that have reached `end`.
  [[nodiscard]] double completeness(Time end) const;

  [[nodiscard]] std::size_t devices() const;
  [[nodiscard]] const Heard* find(std::string_view device) const;
  [[nodiscard]] std::vector<std::string> furthest_behind(std::size_t count) const;
  // Longest silent first.
  void for_each(const std::function<void(const Heard&)>& visit) const;
  void restore(Heard heard);
  void reset();
  [[nodiscard]] std::uint64_t size_bytes() const { return bytes_; }

  Time time = long_ago;

 private:
  struct Devices;

  [[nodiscard]] Time reached_by_enough() const;

  void raise(Time wall);

  const Query& query_;
  const std::uint64_t most_bytes_;
  std::unique_ptr<Devices> devices_;  // Keeps Boost.MultiIndex out of this header.
  std::uint64_t bytes_ = 0;
};

}  // namespace tidemark
