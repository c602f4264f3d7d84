#pragma once

#include "pipeline/events/batch_builder.hpp"
#include "pipeline/runtime/inlet.hpp"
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

}  // namespace tidemark
