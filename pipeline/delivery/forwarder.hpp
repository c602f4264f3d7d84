#pragma once

#include "pipeline/delivery/backoff.hpp"
#include "pipeline/delivery/destination.hpp"
#include "pipeline/log/output_format.hpp"
#include "pipeline/storage/store.hpp"

namespace tidemark {

struct DeliveryCounts {
  std::uint64_t posts = 0;  // That were taken.
  std::uint64_t lines = 0;
  std::uint64_t failures = 0;
  std::string last_error;
};

// Delivers one outbox in order, for as long as it takes. One thread owns it.
//
// A post that is too large, or is refused for its content, is halved until one record is left. That
// record is parked only if the collector has accepted something else since it first refused it: one
// that refuses everything has an outage. To find out, the forwarder may send one later record ahead
// of its turn, but never one that revises a window.
class Forwarder {
 public:
  struct Step {
    Duration wait{};      // Before the next step; `forever` if there is nothing to send.
    std::string trouble;  // Why lines are held up, if they are.
    std::string parked;   // Why a record was parked, if one was.
    bool delivered = false;
    bool wants_lines = false;  // It has nothing more to send, or to try ahead of its turn.
  };

  Forwarder(Store& store, Stream stream, Destination& destination, const OutputFormat& format,
            std::uint64_t seed);

  Step step(Time now);
  [[nodiscard]] const DeliveryCounts& counts() const { return counts_; }

 private:
  // A byte in the outbox's lines.
  struct Place {
    std::uint64_t post = 0;
    std::size_t offset = 0;

    auto operator<=>(const Place&) const = default;
  };
  // Walks the lines after a refused one.
  struct Scout {
    Outbox::Reader reader;
    Post post;
    std::size_t offset;

    bool find_line(std::size_t skip, const OutputFormat& format);
  };
  static constexpr std::size_t unlimited_span = std::numeric_limits<std::uint32_t>::max();

  bool load_post();
  std::size_t choose_end();
  Outcome send(const Post& post, std::size_t begin, std::size_t end);
  void advance_to(std::size_t offset);
  Step after_refusal(const Outcome& outcome, std::size_t end, Time now);
  Step park(const Outcome& outcome, std::size_t end, Time now);
  bool scout_succeeds(std::size_t after);
  Step resend_parked();
  Step back_off(const Outcome& outcome);

  Store& store_;
  Outbox& outbox_;
  ParkedRecords& parked_;
  Destination& destination_;
  const OutputFormat format_;
  Backoff backoff_;
  Outbox::Reader reader_;

  Post post_;                                // No lines while there is none in hand.
  std::size_t span_bytes_ = unlimited_span;  // The most to try at once.
  bool size_was_refused_ = false;
  Place refused_before_;  // Lines before this were in a refused attempt...
  Place proven_before_;   // ...and those before this, in one that a success followed.
  std::optional<Scout> scout_;
  std::optional<Place> sent_ahead_;
  std::vector<std::string> resending_;
  DeliveryCounts counts_;
};

}  // namespace tidemark
