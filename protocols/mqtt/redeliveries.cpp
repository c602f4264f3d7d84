#include "protocols/mqtt/redeliveries.hpp"

namespace tidemark::mqtt {

RequestKey Redeliveries::key_of(const Packet& message) {
  return {hash_together(hash_of(message.topic), hash_of(message.payload), message.payload_bytes),
          message.id};
}

void Redeliveries::remember(const RequestKey& key) {
  if (key == new_session) {
    recent_.clear();
    return;
  }
  recent_.push_back(key);
  if (recent_.size() > KeyedUpload::most_deliveries_kept) recent_.pop_front();
}

void Redeliveries::begin_connection() {
  expected_.clear();
  for (const auto& [digest, id] : recent_) expected_[id] = digest;
  has_matched_ = false;
  may_come_unflagged_ = true;
}

bool Redeliveries::is_repeat(const RequestKey& key, bool is_flagged, bool has_own_time) {
  const auto& [digest, id] = key;
  const auto found = expected_.find(id);
  const bool matches = found != expected_.end() && found->second == digest;
  if (found != expected_.end()) expected_.erase(found);
  has_matched_ = has_matched_ || matches;
  // Order is kept, so nothing old follows something new.
  if (!matches && !expected_.empty()) expected_.clear();
  return matches && (is_flagged || (has_own_time && may_come_unflagged_));
}

}  // namespace tidemark::mqtt
