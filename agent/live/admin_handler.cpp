#include "agent/live/admin_handler.hpp"

#include "protocols/http/access.hpp"
#include "protocols/json/json_writer.hpp"

namespace tidemark {
namespace {

// Ends the object that it is in.
void write_trouble(JsonWriter& json, const std::string& trouble) {
  json.raw(R"("trouble":)");
  (trouble.empty() ? json.raw("null") : json.text(trouble)).raw("}");
}

void write_delivery(JsonWriter& json, const PipelineStatus::Delivery& delivery) {
  json.raw(R"({"waiting":)").number(delivery.waiting).raw(R"(,"parked":)").number(delivery.parked);
  write_trouble(json.raw(","), delivery.trouble);
}

std::string to_json(const PipelineStatus& status,
                    const std::optional<mqtt::Subscriber>& subscriber) {
  const ShardStats& shards = status.shards;
  JsonWriter json;
  json.raw(R"({"ready":)").raw(status.hindrance == Hindrance::none ? "true" : "false");
  json.raw(R"(,"state":)").text(describe(status.hindrance));
  json.raw(R"(,"devices":)").number(shards.devices).raw(R"(,"windows":)").number(shards.windows);
  json.raw(R"(,"state_bytes":)")
      .number(shards.state_bytes)
      .raw(R"(,"panes":)")
      .number(shards.panes);
  json.raw(R"(,"readings":{"counted":)").number(shards.outcomes[0]);
  json.raw(R"(,"duplicate":)").number(shards.duplicate_readings);
  for (std::size_t reason = 1; reason < reason_names.size(); ++reason) {
    json.raw(",").text(reason_names.at(reason)).raw(":").number(shards.outcomes.at(reason));
  }
  json.raw(R"(},"dedup_horizon_ms":)").number(status.dedup_horizon.count());
  write_delivery(json.raw(R"(,"results":)"), status.streams[Stream::results]);
  write_delivery(json.raw(R"(,"side":)"), status.streams[Stream::side]);
  if (subscriber) write_trouble(json.raw(R"(,"mqtt":{)"), subscriber->trouble());
  json.raw(R"(,"disk":{"used_bytes":)").number(status.disk_used_bytes);
  json.raw(R"(,"room_bytes":)").number(status.disk_room_bytes);
  json.raw(R"(,"hours_of_room":)")
      .number(status.hours_of_room.value_or(NAN))
      .raw(R"(},"damage":[)");

  for (const std::string& report : status.damage) json.next_element().text(report);
  return json.raw("]}\n").str();
}

}  // namespace

std::optional<Response> AdminHandler::refuse(Request& request) {
  if (auto refusal = check_origin(request, {})) return refusal;
  const bool is_probe = request.path() == "/healthz" || request.path() == "/readyz";
  if (const auto& tokens = loop_.credentials().tokens; tokens && !is_probe) {
    const auto token = find_token(request, *tokens);
    if (!token) return unauthorized();
    if (!tokens->opens_admin_port(*token))
      return Response::error(403, "this token is for uploads; use one that is marked admin");
  }
  if (request.method == "GET" || request.method == "HEAD") return std::nullopt;
  return Response::error(405, "this is the admin port, which takes only GET",
                         "Allow: GET, HEAD\r\n");
}

void AdminHandler::handle(Request& request, std::span<char> /*body*/,
                          std::shared_ptr<Responder> responder) {
  responder->respond(answer(request.path()));
}

Response AdminHandler::answer(std::string_view path) {
  if (path == "/healthz") return {200, "{\"healthy\":true}\n"};
  if (path == "/status") return {200, to_json(pipeline_.status(), subscriber_)};
  if (path != "/readyz") return Response::error(404, "try /healthz, /readyz or /status");
  const Hindrance hindrance = pipeline_.inlet().lasting_hindrance;
  return hindrance == Hindrance::none ? Response{200, "{\"ready\":true}\n"}
                                      : Response::error(503, describe(hindrance));
}

}  // namespace tidemark
