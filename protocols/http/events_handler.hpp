#pragma once

#include "protocols/http/inflater.hpp"
#include "protocols/net/intake.hpp"

namespace tidemark {

// POST /v1/events, for one loop.
class EventsHandler final : public HttpHandler {
 public:
  explicit EventsHandler(FrontEnd& front_end)
      : front_end_(front_end), inflater_(front_end.options.max_body_bytes) {}

  std::optional<Response> refuse(const Request& request) override;
  void handle(const Request& request, std::string_view body,
              std::shared_ptr<Responder> responder) override;

 private:
  // Adds the upload to the open batch, unless the response is a refusal.
  Response read(const Request& request, std::string_view body);

  FrontEnd& front_end_;
  Inflater inflater_;
};

}  // namespace tidemark
