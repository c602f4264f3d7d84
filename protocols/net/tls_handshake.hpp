#pragma once

#include "protocols/net/connection.hpp"

namespace tidemark {

// Calls `serve` once the peer has completed a handshake under the loop's credentials. `hint` is
// sent in the clear to a peer that does not speak TLS. Both must outlive the loop.
void shake_hands(EventLoop& loop, Socket socket, ConnectionLimits& limits, const std::string& hint,
                 const std::function<void(Peer)>& serve);

}  // namespace tidemark
