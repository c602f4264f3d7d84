#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bench/end_to_end/load/encoding.hpp"

namespace tidemark::load {

struct Upload {
  std::string body;
  Time newest;
};

// One sender's uploads, which must arrive in this order.
using Uploads = std::vector<Upload>;

// Uploads that are ready to send. All senders have equally many.
struct Traffic {
  std::vector<Uploads> senders;
  std::string_view target = "/v1/events";
  Format format = Format::json;
  bool gzip = false;
  bool tls = false;

  // Deals the senders out to `count` streams. In each, its senders take turns, as in a fleet.
  [[nodiscard]] std::vector<std::vector<std::string_view>> streams(std::size_t count) const {
    std::vector<std::vector<std::string_view>> result(count);
    for (std::size_t turn = 0; turn < senders.front().size(); ++turn) {
      for (std::size_t sender = 0; sender < senders.size(); ++sender) {
        result[sender % count].emplace_back(senders[sender][turn].body);
      }
    }
    return result;
  }
};

}  // namespace tidemark::load
