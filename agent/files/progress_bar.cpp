#include "agent/files/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <utility>

#include "pipeline/text.hpp"

namespace tidemark {

ProgressBar::ProgressBar(std::uint64_t total_bytes)
    : is_terminal_(::isatty(STDERR_FILENO) != 0), total_bytes_(total_bytes) {}

void ProgressBar::advance(std::uint64_t bytes) {
  constexpr std::uint64_t width = 30;
  read_bytes_ += bytes;
  const auto now = std::chrono::steady_clock::now();
  if (!is_terminal_ || now < next_draw_) return;
  next_draw_ = now + 100ms;
  is_drawn_ = true;
  if (read_bytes_ > total_bytes_ || total_bytes_ == 0) {
    fmt::print(stderr, "\r\x1b[K{} read", describe_bytes(read_bytes_));
    return;
  }
  fmt::print(stderr, "\r\x1b[K[{:<{}}] {:3}% of {}",
             std::string(read_bytes_ * width / total_bytes_, '#'), width,
             read_bytes_ * 100 / total_bytes_, describe_bytes(total_bytes_));
}

void ProgressBar::clear() {
  if (std::exchange(is_drawn_, false)) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace tidemark
