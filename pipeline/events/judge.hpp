#pragma once

#include <span>
#include <string>
#include <vector>

#include "pipeline/events/batch.hpp"

namespace tidemark {

// What a sender is told about its records.
struct Receipt {
  struct Error {
    std::uint64_t index;
    Reason reason;
    std::string message;
  };
  static constexpr std::size_t most_errors = 10;

  std::uint64_t accepted = 0;
  std::uint64_t set_aside = 0;
  std::uint64_t invalid = 0;  // The part of `set_aside` that could not be read.
  std::uint64_t stamped = 0;
  std::vector<Error> errors;

  [[nodiscard]] bool all_invalid() const { return invalid > 0 && invalid == accepted + set_aside; }
};

// How far a record's time may lie from its arrival.
struct TimeLimits {
  Duration max_future = 5min;
  Duration max_offline = std::chrono::days{7};
  bool stamps_bad_times = false;  // Instead of setting their records aside.
};

// Stamps, and sets aside as future or too old, events of `batch` that arrived together.
// Adds their records to `receipt`.
void judge(const Batch& batch, std::span<Event> events, Time arrival, const TimeLimits& limits,
           Receipt& receipt);

}  // namespace tidemark
