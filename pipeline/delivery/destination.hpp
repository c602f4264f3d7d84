#pragma once

#include <string>
#include <string_view>

#include "pipeline/time.hpp"

namespace tidemark {

struct Outcome {
  enum class Status : std::uint8_t {
    delivered,
    unavailable,  // The same lines may be taken later.
    too_large,
    refused,  // For their content.
  };

  Status status = Status::delivered;
  std::string message;
  Duration retry_after{};
};

// Where lines go: a collector, a file or standard output.
class Destination {
 public:
  virtual ~Destination() = default;

  // Blocks until the lines are safely there, or are not.
  virtual Outcome send(std::string_view lines, std::string_view idempotency_key) = 0;

  // From any thread: makes this and every later `send` give up soon.
  virtual void cancel() = 0;

  // From any thread: what it has put on the local disk.
  virtual std::uint64_t disk_bytes() { return 0; }

  // For messages. Holds no secret.
  [[nodiscard]] virtual std::string name() const = 0;
};

}  // namespace tidemark
