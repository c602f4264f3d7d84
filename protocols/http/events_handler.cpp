#include "protocols/http/events_handler.hpp"

#include <fmt/format.h>

#include "pipeline/host_time.hpp"
#include "pipeline/text.hpp"
#include "protocols/http/access.hpp"
#include "protocols/influx/influx_api.hpp"
#include "protocols/json/receipt_json.hpp"
#include "protocols/net/decoding_room.hpp"
#include "protocols/segment/segment_api.hpp"

namespace tidemark {
namespace {

constexpr std::string_view where_to_post =
    "uploads go to POST /v1/events, /v1/batch (Segment), /write or /api/v2/write (Influx)";

// The device for records that name none. Nothing if it cannot be read.
std::optional<std::string> device_of(const Request& request) {
  auto device = request.parameter("device");
  if (!device) return std::nullopt;
  if (device->empty()) device = request.device_id;
  if (!device->empty() && valid_prefix(*device, device->size()) != *device) return std::nullopt;
  return device;
}

// Stands in for an Idempotency-Key. No header can begin so.
std::string key_of_body(std::span<char> body, Precision precision) {
  const auto digest =
      XXH3_128bits_withSeed(body.data(), body.size(),
                            hash_together(static_cast<int>(precision.unit), precision.multiple));
  return fmt::format("\n{:x} {:x}", digest.high64, digest.low64);
}

Verdict verdict_of(int status) {
  if (status < 400) return Verdict::accepted;
  if (status == 401 || status == 403) return Verdict::unauthorized;
  if (status == 413) return Verdict::too_large;
  return status == 503 ? Verdict::unavailable : Verdict::invalid;
}

}  // namespace

EventsHandler::EventsHandler(FrontEnd& front_end, const ReadOptions& segment_options,
                             const std::vector<std::string>& allowed_origins)
    : front_end_(front_end),
      allowed_origins_(allowed_origins),
      inflater_(front_end.options.max_body_bytes),
      segment_reader_(segment_options),
      line_reader_(front_end.options) {}

EventsHandler::Api EventsHandler::api_of(std::string_view path) {
  if (path == "/v1/events") return Api::events;
  if (is_influx_write(path)) return Api::influx;
  if (path == "/query") return Api::influx_query;
  return segment_call_type(path) ? Api::segment : Api::none;
}

std::optional<Response> EventsHandler::refuse(Request& request) {
  if (auto answer = check_origin(request, allowed_origins_)) return answer;
  const Api api = api_of(request.path());
  if (api == Api::none)
    return answer_influx_probe(request.path()).value_or(Response::error(404, where_to_post));
  if (request.method != "POST" && (api != Api::influx_query || request.method != "GET"))
    return Response::error(405, where_to_post, "Allow: POST\r\n");
  if (auto refusal = check_token(request, api)) return refusal;
  if (!parse_coding(request.content_encoding)) {
    return Response::error(415, "Content-Encoding must be gzip or zstd",
                           "Accept-Encoding: gzip, zstd\r\n");
  }
  return std::nullopt;
}

std::optional<Response> EventsHandler::check_token(Request& request, Api api) const {
  const auto& tokens = front_end_.loop.credentials().tokens;
  if (!tokens) return std::nullopt;
  if (api == Api::segment && !offers_token(request)) {
    request.unproven_body_bytes = write_key_search_bytes;
    return std::nullopt;
  }
  request.sender.token = find_token(request, *tokens);
  return request.sender.token ? std::nullopt : std::optional(unauthorized());
}

void EventsHandler::handle(Request& request, std::span<char> body,
                           std::shared_ptr<Responder> responder) {
  Intake& intake = front_end_.requests;
  const auto start = intake.builder().mark();
  Response response = receive(request, body);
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

void EventsHandler::note_response(int status) {
  front_end_.counts.add(Protocol::http, verdict_of(status));
}

Response EventsHandler::receive(Request& request, std::span<char> body) {
  const HostTime now = HostTime::now();
  const Hindrance hindrance =
      now.wall_is_set() ? front_end_.requests.inlet().hindrance() : Hindrance::clock_unset;
  if (hindrance != Hindrance::none) return Response::unavailable(describe(hindrance));
  const auto device = device_of(request);
  if (!device)
    return Response::error(400, "?device= must be percent-encoded UTF-8, and X-Device-Id UTF-8");

  auto inflated = inflater_.inflate(request, body);
  if (auto* refusal = std::get_if<Response>(&inflated)) return std::move(*refusal);
  const auto text = std::get<std::span<char>>(inflated);

  const Api api = api_of(request.path());
  if (api == Api::influx_query) return answer_influx_query(request, {text.data(), text.size()});
  if (api == Api::segment && request.unproven_body_bytes) {
    request.sender.token = take_write_key(text, front_end_.loop.credentials().tokens.get());
    if (!request.sender.token) return unauthorized();
  } else if (api == Api::segment) {
    take_write_key(text, nullptr);
  }
  return read(request, api, text,
              {.now = now.wall, .device = *device, .sender = request.sender.if_tied()});
}

Response EventsHandler::read(const Request& request, Api api, std::span<char> text, Origin origin) {
  const ReadOptions& options = front_end_.options;
  BatchBuilder& builder = front_end_.requests.builder();
  const auto start = builder.mark();
  const auto reserved = reserve_to_decode(front_end_.decoding, text.size());
  std::optional<Precision> precision;
  bool fits = false;
  if (api == Api::influx) {
    precision = Precision::parse(request.parameter("precision").value_or("?"));
    if (!precision) return Response::error(400, "precision must be ns, us, ms, s, m or h");
    fits = line_reader_.read(text, *precision, origin, builder);
  } else {
    JsonReader& reader = api == Api::segment ? segment_reader_ : front_end_.reader;
    if (api == Api::segment) origin.name = segment_call_type(request.path()).value_or("");
    fits = reader.read_request({text.data(), text.size()}, origin, builder);
  }
  if (!fits) {
    return Response::error(
        413, fmt::format("the body holds more than {} of readings; send less at a time",
                         describe_bytes(options.max_decoded_bytes())));
  }

  const auto events = builder.events_since(start);
  std::string key = request.idempotency_key;
  // Influx's clients retry, and expect a point with a time to overwrite itself.
  if (key.empty() && precision && std::ranges::none_of(events, &Event::stamped))
    key = key_of_body(text, *precision);
  Receipt receipt;
  judge(builder.batch(), events, origin.now, options.time_limits, receipt);
  if (!key.empty() && receipt.accepted > 0)
    builder.add_request_key(request.sender.own_key(key), start);
  if (api == Api::influx) return influx_reply(receipt);
  return {receipt.all_invalid() ? 400 : 200, to_json(receipt)};
}

}  // namespace tidemark
