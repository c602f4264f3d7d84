#pragma once

#include "protocols/net/connection.hpp"
#include "protocols/net/front_end.hpp"

namespace tidemark {

// Serves one connection that sends JSON lines. Back pressure is a pause in reading. When the sender
// shuts down its side, it gets one receipt for all that it sent, once that is on disk.
void serve_lines(FrontEnd& front_end, Peer peer, ConnectionLimits& limits);

}  // namespace tidemark
