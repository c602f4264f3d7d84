#pragma once

#include "protocols/http/inflater.hpp"
#include "protocols/influx/line_protocol_reader.hpp"
#include "protocols/net/front_end.hpp"

namespace tidemark {

// Uploads over HTTP, for one loop: /v1/events, and the APIs of Segment and InfluxDB.
class EventsHandler final : public HttpHandler {
 public:
  // Each must outlive the handler.
  EventsHandler(FrontEnd& front_end, const ReadOptions& segment_options,
                const std::vector<std::string>& allowed_origins);

  std::optional<Response> refuse(Request& request) override;
  void handle(Request& request, std::span<char> body,
              std::shared_ptr<Responder> responder) override;
  void note_response(int status) override;

 private:
  enum class Api : std::uint8_t { none, events, segment, influx, influx_query };
  static Api api_of(std::string_view path);

  [[nodiscard]] std::optional<Response> check_token(Request& request, Api api) const;
  // Each adds the upload to the open batch, unless the response is a refusal.
  Response receive(Request& request, std::span<char> body);
  Response read(const Request& request, Api api, std::span<char> text, Origin origin);

  FrontEnd& front_end_;
  const std::vector<std::string>& allowed_origins_;
  Inflater inflater_;
  JsonReader segment_reader_;
  LineProtocolReader line_reader_;
};

}  // namespace tidemark
