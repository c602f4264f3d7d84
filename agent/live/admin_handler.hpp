#pragma once

#include "pipeline/runtime/pipeline.hpp"
#include "protocols/http/message.hpp"

namespace tidemark {

// /healthz, /readyz and /status.
class AdminHandler final : public HttpHandler {
 public:
  explicit AdminHandler(Pipeline& pipeline) : pipeline_(pipeline) {}

  std::optional<Response> refuse(const Request& request) override;
  void handle(const Request& request, std::string_view body,
              std::shared_ptr<Responder> responder) override;

 private:
  Response answer(std::string_view path);

  Pipeline& pipeline_;
};

}  // namespace tidemark
