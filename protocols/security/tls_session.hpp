#pragma once

#include <span>

#include "protocols/security/sender.hpp"
#include "protocols/security/tls_context.hpp"

namespace tidemark {

// The server's side of TLS, directly on a socket that does not block. Asio's TLS stream would copy
// every byte once more, and keep four 17 KiB buffers for each idle connection.
class TlsSession {
 public:
  // After a wait, the same call must be made again.
  enum class Outcome : std::uint8_t { done, awaits_input, awaits_output, ended, failed };
  struct Step {
    Outcome outcome;
    std::size_t bytes = 0;
  };

  TlsSession(const TlsContext& context, int socket);

  Step shake_hands();
  Step read(std::span<char> space);
  Step write(std::string_view text);
  // Tells the peer that nothing more will follow, if that needs no wait.
  void say_goodbye();

  // Whether a read may get further although the socket has nothing new.
  [[nodiscard]] bool has_input() const;
  [[nodiscard]] bool is_established() const;
  // After `failed`.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  // After the handshake. Null if no certificate was asked for.
  [[nodiscard]] const std::shared_ptr<const Credential>& client() const { return client_; }
  [[nodiscard]] bool client_is_trusted_by(const TlsContext& context) const;

 private:
  Outcome outcome_of_failure();

  std::unique_ptr<SSL, void (*)(SSL*)> ssl_;
  std::shared_ptr<const Credential> client_;
  std::string problem_;
  std::optional<Outcome> end_of_input_;
  const bool ties_devices_;
};

}  // namespace tidemark
