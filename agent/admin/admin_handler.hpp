#pragma once

#include "agent/admin/admin_guard.hpp"
#include "pipeline/runtime/pipeline.hpp"
#include "protocols/http/message.hpp"
#include "protocols/mqtt/subscriber.hpp"
#include "protocols/net/event_loop.hpp"

namespace tidemark {

// The routes of the admin port.
class AdminHandler final : public HttpHandler {
 public:
  AdminHandler(Pipeline& pipeline, const std::optional<mqtt::Subscriber>& subscriber,
               const EventLoop& loop, const std::optional<Address>& address)
      : pipeline_(pipeline), subscriber_(subscriber), loop_(loop), guard_(address) {}

  std::optional<Response> refuse(Request& request) override;
  void handle(Request& request, std::span<char> body,
              std::shared_ptr<Responder> responder) override;

 private:
  Response answer(const Request& request);

  Pipeline& pipeline_;
  const std::optional<mqtt::Subscriber>& subscriber_;
  const EventLoop& loop_;
  const AdminGuard guard_;
};

}  // namespace tidemark
