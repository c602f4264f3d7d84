#include "pipeline/runtime/request_counts.hpp"

#include "pipeline/runtime/limited_log.hpp"

namespace tidemark {

void RequestCounts::add(Protocol protocol, Verdict verdict) {
  const auto place = static_cast<std::size_t>(protocol);
  counts_.at(place).at(static_cast<std::size_t>(verdict)).fetch_add(1, std::memory_order_relaxed);
  if (verdict != Verdict::unauthorized) return;
  limited_log().warn("senders",
                     "refused a sender on the --{} port for its credentials or its origin. If it "
                     "is yours, the reply that it got says what to change",
                     protocol_names.at(place));
}

}  // namespace tidemark
