#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>

#include "pipeline/events/batch.hpp"

namespace tidemark {

// The Idempotency-Keys of accepted uploads. An upload may span shards, so the sequencer decides
// whether it is a duplicate, and the decision stands in the journal.
class RequestKeys {
 public:
  void set_limits(Duration retention, std::uint64_t budget_bytes);

  // Marks the uploads that repeat a key.
  void mark_duplicates(Batch& batch, Duration now);
  // Once the batch is in the journal.
  void remember(const Batch& batch, Duration now);

  [[nodiscard]] std::vector<std::string> save() const;
  void load(std::string_view part);

  [[nodiscard]] std::vector<RequestKey> deliveries() const {
    return {deliveries_.begin(), deliveries_.end()};
  }
  [[nodiscard]] std::uint64_t size_bytes() const { return by_age_.size() * bytes_per_key; }
  // Keys that arrived by this elapsed time may have been dropped for lack of room.
  [[nodiscard]] Duration dropped_through() const { return dropped_through_; }

 private:
  static constexpr std::uint64_t bytes_per_key = 96;

  struct Seen {
    RequestKey key;
    Duration at;  // `forever` for a delivery, which does not age.
  };
  struct KeyHash {
    std::size_t operator()(const RequestKey& key) const { return key[0]; }
  };
  using KeySet = boost::unordered_flat_set<RequestKey, KeyHash>;

  void add(const Seen& seen);
  void expire(Duration now);
  void drop_oldest();

  Duration retention_{};
  std::uint64_t budget_bytes_ = 0;
  KeySet keys_;
  std::deque<Seen> by_age_;
  std::deque<RequestKey> deliveries_;
  Duration dropped_through_ = -forever;
};

}  // namespace tidemark
