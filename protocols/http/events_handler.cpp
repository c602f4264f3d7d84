#include "protocols/http/events_handler.hpp"

#include <fmt/format.h>

#include "pipeline/log/sequencer.hpp"
#include "pipeline/text.hpp"
#include "protocols/http/access.hpp"
#include "protocols/json/receipt_json.hpp"

namespace tidemark {
namespace {

// The device for records that name none. Nothing if it cannot be read.
std::optional<std::string> device_of(const Request& request) {
  auto device = request.parameter("device");
  if (!device) return std::nullopt;
  if (device->empty()) device = request.device_id;
  if (!device->empty() && valid_prefix(*device, device->size()) != *device) return std::nullopt;
  return device;
}

}  // namespace

std::optional<Response> EventsHandler::refuse(Request& request) {
  if (auto answer = check_origin(request, allowed_origins_)) return answer;
  if (request.path() != "/v1/events") return Response::error(404, "uploads go to POST /v1/events");
  if (request.method != "POST")
    return Response::error(405, "uploads go to POST /v1/events", "Allow: POST\r\n");
  if (const auto& tokens = front_end_.loop.credentials().tokens) {
    request.sender.token = find_token(request, *tokens);
    if (!request.sender.token) return unauthorized();
  }
  if (!parse_coding(request.content_encoding)) {
    return Response::error(415, "Content-Encoding must be gzip or zstd",
                           "Accept-Encoding: gzip, zstd\r\n");
  }
  return std::nullopt;
}

void EventsHandler::handle(Request& request, std::span<char> body,
                           std::shared_ptr<Responder> responder) {
  Intake& intake = front_end_.requests;
  const auto start = intake.builder().mark();
  Response response = read(request, body);
  inflater_.shrink();
  if (intake.builder().events_since(start).empty()) {
    responder->respond(response);
    return;
  }
  intake.await(
      [responder = std::move(responder), response = std::move(response)](Hindrance hindrance) {
        if (hindrance == Hindrance::none) {
          responder->respond(response);
        } else {
          responder->respond(Response::unavailable(describe(hindrance)));
        }
      });
}

Response EventsHandler::read(Request& request, std::span<char> body) {
  const HostTime now = HostTime::now();
  const Hindrance hindrance =
      now.wall_is_set() ? front_end_.requests.inlet().hindrance() : Hindrance::clock_unset;
  if (hindrance != Hindrance::none) return Response::unavailable(describe(hindrance));
  const auto device = device_of(request);
  if (!device)
    return Response::error(400, "?device= must be percent-encoded UTF-8, and X-Device-Id UTF-8");

  auto inflated = inflater_.inflate(request, body);
  if (auto* refusal = std::get_if<Response>(&inflated)) return std::move(*refusal);
  body = std::get<std::span<char>>(inflated);
  const std::string_view text(body.data(), body.size());

  const ReadOptions& options = front_end_.options;
  BatchBuilder& builder = front_end_.requests.builder();
  const auto start = builder.mark();
  const auto reserved = front_end_.reserve_for(text.size());
  if (!front_end_.reader.read_request(text, {Origin::Kind::request, now.wall, *device}, builder)) {
    return Response::error(
        413, fmt::format("the body holds more than {} of readings; send less at a time",
                         describe_bytes(options.max_decoded_bytes())));
  }
  Receipt receipt;
  judge(builder.batch(), builder.events_since(start), now.wall, options.time_limits, receipt);
  if (!request.idempotency_key.empty() && receipt.accepted > 0) {
    builder.add_request_key(request.sender.own_key(request.idempotency_key), start);
  }
  return {receipt.all_invalid() ? 400 : 200, to_json(receipt)};
}

}  // namespace tidemark
