#pragma once

#include "pipeline/runtime/inlet.hpp"
#include "protocols/json/json_reader.hpp"
#include "protocols/net/event_loop.hpp"

namespace tidemark {

// Gathers what one loop's connections receive at about the same time into one batch.
class Intake {
 public:
  using Waiter = std::function<void(Hindrance)>;

  Intake(EventLoop& loop, Inlet& inlet, bool waits_for_room)
      : loop_(loop), inlet_(inlet), waits_for_room_(waits_for_room) {}

  [[nodiscard]] const Inlet& inlet() const { return inlet_; }
  [[nodiscard]] BatchBuilder& builder() { return builder_; }

  // Calls `waiter` on the loop once what is in the builder has been stored, or refused.
  void await(Waiter waiter);

 private:
  void submit();

  EventLoop& loop_;
  Inlet& inlet_;
  const bool waits_for_room_;
  BatchBuilder builder_;
  std::vector<Waiter> waiters_;
};

// What the front ends of one loop share.
struct FrontEnd {
  FrontEnd(const ReadOptions& read_options, Inlet& inlet, Credits& shared_decoding)
      : options(read_options),
        decoding(shared_decoding),
        counts(inlet.requests),
        reader(read_options),
        requests(loop, inlet, false),
        streams(loop, inlet, true) {}

  const ReadOptions& options;
  Credits& decoding;
  RequestCounts& counts;
  EventLoop loop;
  JsonReader reader;
  Intake requests;
  Intake streams;
};

}  // namespace tidemark
