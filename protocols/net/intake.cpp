#include "protocols/net/intake.hpp"

#include <boost/asio/post.hpp>

namespace tidemark {

void Intake::await(Waiter waiter) {
  waiters_.push_back(std::move(waiter));
  if (builder_.is_full()) {
    submit();
  } else if (waiters_.size() == 1) {
    // Runs after the connections that are ready now have had their turn.
    asio::post(loop_.executor(), [this] { submit(); });
  }
}

void Intake::submit() {
  if (waiters_.empty()) return;
  const std::size_t senders = waiters_.size();
  auto done = [executor = loop_.executor(),
               waiters = std::exchange(waiters_, {})](Hindrance hindrance) mutable {
    asio::post(executor, [hindrance, waiters = std::move(waiters)] {
      for (const Waiter& waiter : waiters) waiter(hindrance);
    });
  };
  inlet_.submit({.batch = builder_.take(),
                 .senders = senders,
                 .waits_for_room = waits_for_room_,
                 .done = std::move(done)});
}

}  // namespace tidemark
