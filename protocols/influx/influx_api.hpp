#pragma once

#include "pipeline/events/judge.hpp"
#include "protocols/http/message.hpp"

// What InfluxDB's clients expect of HTTP, in versions 1 and 2.
namespace tidemark {

inline bool is_influx_write(std::string_view path) {
  return path == "/write" || path == "/api/v2/write";
}

// Nothing unless the path is one that shows that the server is up.
std::optional<Response> answer_influx_probe(std::string_view path);
// /query. Clients create their database before they write; there is nothing to read back.
Response answer_influx_query(const Request& request, std::string_view form);
Response influx_reply(const Receipt& receipt);

}  // namespace tidemark
