#pragma once

#include "agent/flags/flag_set.hpp"
#include "protocols/http/http_client.hpp"
#include "protocols/net/login.hpp"

// What the flags of collectors and brokers have in common. `flag` is the one that gives the URL.
namespace tidemark {

// Adds FLAG-ca, FLAG-cert and FLAG-key.
void add_client_tls_flags(FlagSet& flags, const std::string& flag, ClientTls& tls);
// Throws UsageError.
void check_client_tls(const std::string& flag, const ClientTls& tls, const Url& url);

// `Name: value`. Throws std::invalid_argument, which does not quote the text.
Headers::value_type parse_header(const std::string& text);

// For a command that talks to an agent. The file may be the agent's own, with many tokens. Throws
// UsageError.
enum class Port : std::uint8_t { http, admin };
Headers authorize_with(const std::string& token_file, Port port);

// Each throws std::runtime_error, which does not quote the file.
// USER:PASSWORD, or a user's name alone.
Login read_login(const std::string& path);
// USER:PASSWORD or a token, which go in the header `name`; or whole headers, one to a line.
Headers read_credentials(const std::string& path, const std::string& name);

}  // namespace tidemark
