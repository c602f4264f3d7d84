#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <system_error>

#include "protocols/upstream/destinations.hpp"

namespace tidemark {
namespace {

class StandardOutput final : public Destination {
 public:
  // A pipe that is ready takes PIPE_BUF without blocking, so a stalled reader cannot hold up a
  // stop.
  Outcome send(std::string_view lines, std::string_view /*idempotency_key*/) override {
    constexpr int poll_ms = 100;
    while (!lines.empty()) {
      if (cancelled_) return {Outcome::Status::unavailable, "the agent is stopping"};
      pollfd output{STDOUT_FILENO, POLLOUT, 0};
      if (::poll(&output, 1, poll_ms) <= 0) continue;
      std::string_view piece = lines.substr(0, PIPE_BUF);
      if (const auto end = piece.rfind('\n'); end != std::string_view::npos)
        piece = piece.substr(0, end + 1);
      const auto written = ::write(STDOUT_FILENO, piece.data(), piece.size());
      if (written >= 0) {
        lines.remove_prefix(static_cast<std::size_t>(written));
      } else if (errno != EAGAIN && errno != EINTR) {
        return {Outcome::Status::unavailable, std::generic_category().message(errno)};
      }
    }
    return {};
  }

  void cancel() override { cancelled_ = true; }
  [[nodiscard]] std::string name() const override { return "standard output"; }

 private:
  std::atomic<bool> cancelled_ = false;
};

}  // namespace

std::unique_ptr<Destination> make_standard_output() { return std::make_unique<StandardOutput>(); }

}  // namespace tidemark
