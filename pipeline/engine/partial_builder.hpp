#pragma once

#include "pipeline/engine/partials.hpp"
#include "pipeline/query/selector.hpp"
#include "pipeline/query/window_grid.hpp"

namespace tidemark {

// A shard's part in one fleet query.
class PartialBuilder {
 public:
  // `place` is among the fleet queries.
  PartialBuilder(const Query& query, std::uint32_t place, const RecordFields& fields);

  void begin_run(std::size_t events);
  // False if the query does not want it.
  bool take(const Event& reading, Partials& partials) {
    if (!selector_.takes(reading)) return false;
    add(reading, partials);
    return true;
  }

 private:
  // The last share of one series in this run, which further readings may join.
  struct Open {
    TextId name;
    std::uint64_t tags_version;
    Time slice;
    std::uint32_t share;
    std::uint32_t last_folded;
  };

  void add(const Event& reading, Partials& partials);
  Open* find_open(TextId name);

  const RecordFields& fields_;
  Selector selector_;
  WindowGrid grid_;
  const std::uint32_t place_;
  const bool by_arrival_;
  const bool can_fold_;
  const bool per_record_;
  std::vector<Open> open_;
  std::size_t totals_left_ = 0;
};

}  // namespace tidemark
