#pragma once

#include "protocols/http/inflater.hpp"
#include "protocols/net/intake.hpp"

namespace tidemark {

// POST /v1/events, for one loop.
class EventsHandler final : public HttpHandler {
 public:
  EventsHandler(FrontEnd& front_end, const std::vector<std::string>& allowed_origins)
      : front_end_(front_end),
        allowed_origins_(allowed_origins),
        inflater_(front_end.options.max_body_bytes) {}

  std::optional<Response> refuse(Request& request) override;
  void handle(Request& request, std::span<char> body,
              std::shared_ptr<Responder> responder) override;

 private:
  // Adds the upload to the open batch, unless the response is a refusal.
  Response read(Request& request, std::span<char> body);

  FrontEnd& front_end_;
  const std::vector<std::string>& allowed_origins_;
  Inflater inflater_;
};

}  // namespace tidemark
