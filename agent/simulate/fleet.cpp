#include "agent/simulate/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "pipeline/text.hpp"

namespace tidemark {
namespace {

constexpr Duration straggler_age = 30min;
constexpr std::size_t backlog_piece_readings = 100;
// Far ahead, never set, and in the wrong zone.
constexpr std::array<Duration, 3> clock_errors{std::chrono::days{70 * 365},
                                               -std::chrono::days{50 * 365}, -3h};

}  // namespace

Fleet::Fleet(const FleetOptions& options, Time start)
    : options_(options), random_(options.seed), now_(start), end_(start + options.duration) {
  for (std::uint64_t index = 1; index <= options.devices; ++index) {
    devices_.push_back({.id = fmt::format("sim-{:03}", index),
                        .next_reading = start + part_of(options.interval, 0, 1),
                        .temperature = 15 + 10 * uniform()});
  }
  next_pick_ = random_() % devices_.size();
  bool newest_first = false;
  for (Device* device : pick(options.outages)) {
    device->offline_from = start + part_of(options.duration, 0.15, 0.25);
    device->offline_until = start + part_of(options.duration, 0.65, 0.75);
    device->sends_newest_first = std::exchange(newest_first, !newest_first);
  }
  for (Device* device : pick(options.stragglers))
    device->straggles_at = start + part_of(options.duration, 0.75, 0.85);
  std::size_t wrong = 0;
  for (Device* device : pick(options.wrong_clocks))
    device->clock_error = clock_errors.at(wrong++ % clock_errors.size());
}

// Each fault goes to devices of its own, as far as there are enough.
std::vector<Fleet::Device*> Fleet::pick(double share) {
  std::vector<Device*> picked(
      static_cast<std::size_t>(std::ceil(share * static_cast<double>(devices_.size()) - 1e-9)));
  for (Device*& device : picked) device = &devices_[next_pick_++ % devices_.size()];
  return picked;
}

Duration Fleet::part_of(Duration whole, double least, double most) {
  return std::chrono::floor<Duration>(whole * (least + (most - least) * uniform()));
}

void Fleet::run_round(const Listener& listener) {
  const Time before = std::exchange(now_, next_round());
  const auto falls_now = [&](Time moment) { return before < moment && moment <= now_; };
  for (Device& device : devices_) {
    if (before + options_.duration == end_ && device.clock_error != 0ms) {
      listener.news(device.id,
                    "has a clock that reads " + describe(std::chrono::floor<std::chrono::seconds>(
                                                    now_ + device.clock_error)));
    }
    take_readings(device);
    if (falls_now(device.offline_from)) listener.news(device.id, "goes offline");
    if (falls_now(device.offline_until)) send_backlog(device, listener);
    if (falls_now(device.straggles_at)) {
      listener.news(device.id, "sends a reading from " + describe(straggler_age) + " ago");
      device.held.push_back({now_ + device.clock_error - straggler_age, "temperature", 0});
    }
    if (now_ < device.offline_from || now_ >= device.offline_until) upload(device, listener);
  }
}

void Fleet::take_readings(Device& device) {
  for (; device.next_reading < now_; device.next_reading += options_.interval) {
    const Time time = device.next_reading + device.clock_error;
    device.temperature += uniform() - 0.5;
    device.held.push_back({time, "temperature", std::round(device.temperature * 10) / 10});
    device.held.push_back({time, "humidity", std::floor(40 + 20 * uniform())});
  }
}

void Fleet::upload(Device& device, const Listener& listener) {
  Upload upload{.device = device.id};
  for (const Reading& reading : std::exchange(device.held, {})) {
    (!done() && uniform() < options_.disorder ? device.held : upload.readings).push_back(reading);
  }
  // A minute covers the last window of the default size, and is well within --max-future.
  if (done()) upload.promise = end_ + device.clock_error + 1min;
  if (!upload.readings.empty() || upload.promise) listener.upload(upload);
}

void Fleet::send_backlog(Device& device, const Listener& listener) {
  auto backlog = std::exchange(device.held, {});
  listener.news(device.id, fmt::format("is back, and sends {} readings {} first", backlog.size(),
                                       device.sends_newest_first ? "newest" : "oldest"));
  if (device.sends_newest_first) std::ranges::reverse(backlog);
  for (auto piece = backlog.begin(); piece != backlog.end();) {
    const auto begin = piece;
    std::ranges::advance(piece, backlog_piece_readings, backlog.end());
    listener.upload({.device = device.id, .readings = std::vector(begin, piece)});
  }
}

}  // namespace tidemark
