#pragma once

#include <chrono>
#include <cstdint>

namespace tidemark {

// Shows on standard error, if that is a terminal, how much of the input has been read.
class ProgressBar {
 public:
  // A total of 0 is unknown.
  explicit ProgressBar(std::uint64_t total_bytes);

  void advance(std::uint64_t bytes);
  // Makes way for other output. The next `advance` may draw it again.
  void clear();

 private:
  const bool is_terminal_;
  const std::uint64_t total_bytes_;
  std::uint64_t read_bytes_ = 0;
  std::chrono::steady_clock::time_point next_draw_;
  bool is_drawn_ = false;
};

}  // namespace tidemark
