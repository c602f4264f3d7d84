#include "protocols/influx/influx_api.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "protocols/json/json_writer.hpp"
#include "protocols/json/receipt_json.hpp"

namespace tidemark {
namespace {

// The release that has both of these APIs. Some clients refuse a server that names none.
constexpr std::string_view version = "X-Influxdb-Version: 1.8.0-tidemark\r\n";

}  // namespace

std::optional<Response> answer_influx_probe(std::string_view path) {
  if (path == "/ping") return Response{204, "", version};
  if (path == "/health") return Response{200, "{\"name\":\"tidemark\",\"status\":\"pass\"}\n"};
  return std::nullopt;
}

Response answer_influx_query(const Request& request, std::string_view form) {
  std::string query = request.parameter("q").value_or("");
  if (query.empty()) query = find_parameter(form, "q").value_or("");
  boost::trim_left(query);
  if (boost::istarts_with(query, "CREATE DATABASE ") ||
      boost::istarts_with(query, "CREATE RETENTION POLICY ")) {
    return {200, "{\"results\":[{\"statement_id\":0}]}\n", version};
  }
  if (boost::istarts_with(query, "SHOW DATABASES")) {
    return {200,
            R"({"results":[{"statement_id":0,"series":[{"name":"databases","columns":["name"]}]}]})"
            "\n",
            version};
  }
  return Response::error(400, "this agent only takes writes; query the store that it sends to",
                         version);
}

// Clients know `partial write` and `unable to parse` as errors that a retry would not mend.
Response influx_reply(const Receipt& receipt) {
  if (receipt.invalid == 0) return {204, "", version};
  const auto first = std::ranges::find(receipt.errors, Reason::invalid, &Receipt::Error::reason);
  const std::string message =
      fmt::format("{}unable to parse {} of {} lines{}",
                  receipt.all_invalid() ? "" : "partial write: ", receipt.invalid,
                  receipt.accepted + receipt.set_aside,
                  first == receipt.errors.end() ? "" : ": " + first->message);
  JsonWriter json;
  json.raw(R"({"code":"invalid","error":)").text(message).raw(R"(,"message":)").text(message);
  return {400, json.raw(",").raw(to_json(receipt).substr(1)).str(), version};
}

}  // namespace tidemark
