#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "pipeline/events/batch.hpp"
#include "protocols/mqtt/packets.hpp"

namespace tidemark::mqtt {

// Tells a message that the broker sends again from a new one that looks the same.
//
// Packet ids are used over and over, and a button sends the same payload at every press, so a key
// that matches proves little. But a broker repeats itself only at the start of a connection, and
// says so with the DUP flag. One that has crashed back to an old snapshot cannot say so; there a
// match counts only if the payload has a time of its own.
class Redeliveries {
 public:
  // Stands in the log where the broker began a new session, and with it new packet ids.
  static constexpr RequestKey new_session{};
  static RequestKey key_of(const Packet& message);

  // Takes each key that goes into the log, in order.
  void remember(const RequestKey& key);

  void begin_connection();
  // The broker has answered the subscription, so what it held for us has begun to arrive.
  void note_subscribed() { may_come_unflagged_ = has_matched_; }
  // Asked once for each message at QoS 1, in order.
  [[nodiscard]] bool is_repeat(const RequestKey& key, bool is_flagged, bool has_own_time);

 private:
  std::deque<RequestKey> recent_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> expected_;  // Digests by packet id.
  bool has_matched_ = false;
  bool may_come_unflagged_ = false;
};

}  // namespace tidemark::mqtt
