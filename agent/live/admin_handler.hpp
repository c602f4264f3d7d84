#pragma once

#include "pipeline/runtime/pipeline.hpp"
#include "protocols/http/message.hpp"
#include "protocols/mqtt/subscriber.hpp"
#include "protocols/net/event_loop.hpp"

namespace tidemark {

// /healthz, /readyz and /status.
class AdminHandler final : public HttpHandler {
 public:
  AdminHandler(Pipeline& pipeline, const std::optional<mqtt::Subscriber>& subscriber,
               const EventLoop& loop)
      : pipeline_(pipeline), subscriber_(subscriber), loop_(loop) {}

  std::optional<Response> refuse(Request& request) override;
  void handle(Request& request, std::span<char> body,
              std::shared_ptr<Responder> responder) override;

 private:
  Response answer(std::string_view path);

  Pipeline& pipeline_;
  const std::optional<mqtt::Subscriber>& subscriber_;
  const EventLoop& loop_;
};

}  // namespace tidemark
