#pragma once

#include <cstdint>

#include "bench/end_to_end/load/traffic.hpp"

namespace tidemark::load {

// Writes every upload to a loopback port, and returns once the server has answered or closed.
void stream(const Traffic& traffic, std::uint16_t port);

}  // namespace tidemark::load
