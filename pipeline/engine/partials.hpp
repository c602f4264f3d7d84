#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "pipeline/events/event.hpp"
#include "pipeline/query/totals.hpp"
#include "pipeline/windows/watermark.hpp"

namespace tidemark {

// What one shard made of one batch for the fleet queries. Readings of one run with the same key and
// slice are added up here, on every core. Runs do not depend on the shard count, so neither does
// the order in which values are summed.
struct Partials {
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  // A reading of the batch that a query takes.
  struct Taken {
    std::uint32_t event = 0;
    TextId fields = 0;
    std::uint32_t next = none;  // In `folded`, should the combiner have to set them all aside.
  };
  // One such reading, or the first of several that `totals` holds.
  struct Share {
    Taken reading;
    std::uint32_t query = 0;  // Its place among the fleet queries.
    std::uint32_t totals = none;
  };
  // One for each run of the shard's, but for those of repeated uploads.
  struct OfRun {
    UploadTimes times;
    std::size_t shares_end = 0;
  };

  std::vector<OfRun> runs;
  std::vector<Share> shares;
  std::vector<Taken> folded;
  std::vector<Totals> totals;
};

// Where each shard leaves its partials of each batch for the combiner.
class PartialsExchange {
 public:
  explicit PartialsExchange(std::uint32_t shards) : waiting_(shards) {}

  // Each waits until it can.
  void put(std::uint32_t shard, Partials partials);
  std::vector<Partials> take();

  [[nodiscard]] bool can_put(std::uint32_t shard) const;
  [[nodiscard]] bool can_take() const;

 private:
  [[nodiscard]] bool has_room(std::uint32_t shard) const;
  [[nodiscard]] bool has_all() const;

  mutable std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable arrivals_;
  std::vector<std::deque<Partials>> waiting_;
};

}  // namespace tidemark
