#include "protocols/mqtt/inbox.hpp"

#include <simdjson.h>

#include "pipeline/text.hpp"
#include "protocols/net/decoding_room.hpp"

namespace tidemark::mqtt {

Verdict Inbox::add(const Packet& message, Time arrival) {
  ++messages_;
  const auto start = builder_.mark();
  read(message, arrival);
  Receipt receipt;
  judge(builder_.batch(), builder_.events_since(start), arrival, options_.time_limits, receipt);
  const Verdict verdict = message.payload_bytes > options_.max_body_bytes ? Verdict::too_large
                          : receipt.all_invalid()                         ? Verdict::invalid
                                                                          : Verdict::accepted;
  if (message.id == 0) return verdict;

  // Also for one that was skipped, so that the keys that are kept never span a round of the ids.
  ids_.push_back(message.id);
  const RequestKey key = Redeliveries::key_of(message);
  const bool has_own_time = receipt.stamped == 0 && !receipt.all_invalid();
  if (redeliveries_.is_repeat(key, message.is_sent_again, has_own_time)) {
    for (Run& run : std::span(builder_.batch().runs).subspan(start.runs)) run.duplicate = true;
  } else {
    add_key(key);
  }
  return verdict;
}

bool Inbox::is_full() const { return messages_ >= most_messages || builder_.is_full(); }

Inbox::Contents Inbox::take() {
  messages_ = 0;
  return {builder_.take(), std::exchange(ids_, {})};
}

void Inbox::read(const Packet& message, Time arrival) {
  // A retained message is old, and comes again with every subscription. An empty one clears it.
  if (message.is_retained || message.payload_bytes == 0) return;
  const auto device = filters_.device_of(message.topic);
  if (!device) return;

  const Origin origin{Origin::Kind::request, arrival, *device};
  const auto reserved = reserve_to_decode(decoding_, message.payload.size());
  std::string problem;
  if (message.payload_bytes > options_.max_body_bytes) {
    problem = reader_.too_long();
  } else if (!simdjson::validate_utf8(origin.device)) {
    problem = "the topic is not UTF-8";
  } else if (!reader_.read_request(message.payload, origin, builder_)) {
    problem = "more than " + describe_bytes(options_.max_decoded_bytes()) + " of readings";
  } else {
    return;
  }
  builder_.begin_upload();
  builder_.add_invalid(problem, valid_prefix(message.payload, longest_raw_bytes));
}

void Inbox::add_key(const RequestKey& key) {
  builder_.batch().keyed_uploads.push_back({key, 0, 0});
  redeliveries_.remember(key);
}

}  // namespace tidemark::mqtt
