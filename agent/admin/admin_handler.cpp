#include "agent/admin/admin_handler.hpp"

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
  return guard_.refuse(request, loop_.credentials().tokens.get());
}

void AdminHandler::handle(Request& request, std::span<char> /*body*/,
                          std::shared_ptr<Responder> responder) {
  responder->respond(answer(request));
}

Response AdminHandler::answer(const Request& request) {
  const std::string_view path = request.path();
  if (path == "/healthz") return {200, "{\"healthy\":true}\n"};
  if (path == "/status") return {200, to_json(pipeline_.status(), subscriber_)};
  if (path != "/readyz") return Response::error(404, "try /healthz, /readyz or /status");
  const Hindrance hindrance = pipeline_.inlet().lasting_hindrance;
  return hindrance == Hindrance::none ? Response{200, "{\"ready\":true}\n"}
                                      : Response::error(503, describe(hindrance));
}

}  // namespace tidemark
