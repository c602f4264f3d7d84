#pragma once

#include "agent/status/answer.hpp"
#include "protocols/http/http_client.hpp"

namespace tidemark::status {

// Asks an agent's admin port.
class AdminClient {
 public:
  // The token file is read only if the agent asks for a token.
  AdminClient(const Url& url, const ClientTls& tls, std::string token_file);

  // Throws std::runtime_error, which says what to do.
  Answer ask(std::string_view path, std::string_view parameter = {}, std::string_view value = {});

 private:
  [[nodiscard]] std::string explain(const HttpClient::Reply& reply) const;

  const std::string token_file_;
  Headers headers_;
  HttpClient http_;
};

}  // namespace tidemark::status
