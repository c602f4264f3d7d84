#pragma once

#include <vector>

#include "protocols/http/message.hpp"
#include "protocols/net/address.hpp"
#include "protocols/security/token_table.hpp"

namespace tidemark {

// Who may ask the admin port, and what a browser may do with the answer.
class AdminGuard {
 public:
  explicit AdminGuard(const std::optional<Address>& address);

  // `tokens` is null if the port is open.
  std::optional<Response> refuse(Request& request, const TokenTable* tokens) const;

 private:
  [[nodiscard]] bool is_own_host(std::string_view host) const;

  std::vector<std::string> own_names_;
};

}  // namespace tidemark
