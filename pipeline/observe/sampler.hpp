#pragma once

#include <boost/circular_buffer.hpp>

#include "pipeline/observe/sightings.hpp"
#include "pipeline/windows/watermark.hpp"

namespace tidemark {

template <typename T>
using Latest = boost::circular_buffer_space_optimized<T>;

// Keeps a few uploads a second. Each fate, and each distance between event time and arrival, is a
// band with a quota of its own, so that no number of healthy devices can hide an odd one.
class Sampler {
 public:
  static constexpr Duration span = 5min;

  explicit Sampler(std::uint32_t shards);

  [[nodiscard]] static std::size_t band_of(Fate fate, const UploadTimes& times, Time arrival) {
    if (fate != Fate::counted) return distances + static_cast<std::size_t>(fate);
    const Duration behind = arrival - times.oldest;
    const Duration ahead = times.newest - arrival;
    if (ahead > 15s) return 0;
    return behind < 15s ? 1 : behind < 2min ? 2 : behind < 20min ? 3 : behind < 6h ? 4 : 5;
  }

  [[nodiscard]] bool wants(std::size_t band, std::uint64_t device_hash, Duration now) const {
    const Band& of = bands_[band];
    return now >= of.turn_ends ||
           (of.taken < quota && std::ranges::count(of.devices, device_hash) == 0);
  }
  void add(std::size_t band, std::uint64_t device_hash, Duration now, Sample sample);

  [[nodiscard]] std::vector<Sample> since(Time arrival) const;

 private:
  static constexpr std::size_t distances = 6;
  static constexpr std::size_t quota = 3;  // Of different devices, in each turn.

  struct Band {
    Duration turn_ends = -forever;
    std::size_t taken = 0;
    std::array<std::uint64_t, quota> devices{};
    Latest<Sample> samples;
  };

  const Duration turn_;
  std::array<Band, distances + fate_names.size()> bands_;
};

}  // namespace tidemark
