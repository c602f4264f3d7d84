#pragma once

#include <vector>

#include "protocols/http/message.hpp"
#include "protocols/security/token_table.hpp"

// Who may make a request.
namespace tidemark {

// Whether it brings anything that may be a token.
bool offers_token(const Request& request);
// From `Authorization: Bearer`, `Token` or `Basic`, or else from `?token=` or `?u=` and `?p=`.
// Null if it is not in the table.
std::shared_ptr<const Credential> find_token(const Request& request, const TokenTable& tokens);
Response unauthorized();

// Refuses a request from a foreign web page, and answers the preflight of an allowed one. `allowed`
// holds origins, or `*`.
std::optional<Response> check_origin(Request& request, const std::vector<std::string>& allowed);

}  // namespace tidemark
