#pragma once

#include "protocols/http/message.hpp"
#include "protocols/net/connection.hpp"

namespace tidemark {

// Serves one HTTP/1.1 connection, a request at a time.
void serve_http(EventLoop& loop, Peer peer, ConnectionLimits& limits, HttpHandler& handler,
                std::uint64_t max_body_bytes);

}  // namespace tidemark
