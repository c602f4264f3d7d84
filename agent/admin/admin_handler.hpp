#pragma once

#include "agent/admin/admin_guard.hpp"
#include "agent/admin/observer.hpp"
#include "protocols/net/event_loop.hpp"

namespace tidemark {

// The routes of the admin port.
class AdminHandler final : public HttpHandler {
 public:
  AdminHandler(Pipeline& pipeline, Observer& observer, const EventLoop& loop,
               const std::optional<Address>& address)
      : pipeline_(pipeline), observer_(observer), loop_(loop), guard_(address) {}

  std::optional<Response> refuse(Request& request) override;
  void handle(Request& request, std::span<char> body,
              std::shared_ptr<Responder> responder) override;

 private:
  Response answer(const Request& request);

  Pipeline& pipeline_;
  Observer& observer_;
  const EventLoop& loop_;
  const AdminGuard guard_;
};

}  // namespace tidemark
