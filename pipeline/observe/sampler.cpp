#include "pipeline/observe/sampler.hpp"

namespace tidemark {

// With more shards each takes longer turns, so that together they keep as many.
Sampler::Sampler(std::uint32_t shards) : turn_(1s * shards) {
  for (Band& band : bands_) band.samples.set_capacity(quota * (span / turn_ + 1));
}

void Sampler::add(std::size_t band, std::uint64_t device_hash, Duration now, Sample sample) {
  Band& of = bands_.at(band);
  if (now >= of.turn_ends) {
    of.turn_ends = now + turn_;
    of.taken = 0;
    of.devices = {};
  }
  of.devices.at(of.taken++) = device_hash;
  of.samples.push_back(std::move(sample));
}

std::vector<Sample> Sampler::since(Time arrival) const {
  std::vector<Sample> recent;
  for (const Band& band : bands_) {
    std::ranges::copy_if(band.samples, std::back_inserter(recent),
                         [&](const Sample& sample) { return sample.arrival >= arrival; });
  }
  return recent;
}

}  // namespace tidemark
