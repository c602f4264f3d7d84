#include "pipeline/observe/stats.hpp"

namespace tidemark {

void QueryStats::merge(const QueryStats& other) {
  readings.merge(other.readings);
  panes.merge(other.panes);
  evictions += other.evictions;
  devices += other.devices;
  series += other.series;
  windows += other.windows;
  state_bytes += other.state_bytes;
  fleet_watermark = std::max(fleet_watermark, other.fleet_watermark);
}

void ShardStats::merge(const ShardStats& other) {
  received += other.received;
  queries.resize(other.queries.size());
  for (std::size_t place = 0; place < queries.size(); ++place)
    queries[place].merge(other.queries[place]);
  side_records.merge(other.side_records);
  duplicate_readings += other.duplicate_readings;
  forwarded += other.forwarded;
  state_bytes += other.state_bytes;
  ids_dropped_through = std::max(ids_dropped_through, other.ids_dropped_through);
  next_timer = std::min(next_timer, other.next_timer);
}

QueryStats ShardStats::of_all_queries() const {
  QueryStats all;
  for (const QueryStats& query : queries) {
    const auto devices = std::max(all.devices, query.devices);
    all.merge(query);
    all.devices = devices;
  }
  return all;
}

}  // namespace tidemark
