#pragma once

#include <memory>

#include "pipeline/delivery/destination.hpp"
#include "pipeline/query/query.hpp"

namespace tidemark {

// Hands JSON lines on as InfluxDB's line protocol. docs/influxdb.md gives the points. Outboxes hold
// JSON whatever the format, which may therefore change while results are waiting.
std::unique_ptr<Destination> in_line_protocol(std::unique_ptr<Destination> destination);

// Why points that overwrite one another cannot hold a query's results. Empty if they can.
std::string_view obstacle_to_line_protocol(const Query& query);

}  // namespace tidemark
