#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace tidemark::test {

// Runs the real engine and storage over a fake disk, clock and collector, with retrying senders,
// through crashes, power cuts, failed syncs, a full disk, lost replies, clock steps and changed
// flags. Returns what went wrong, or nothing. The seed decides everything.
std::string simulate(std::uint64_t seed, const std::optional<std::string>& ignored_sync = {});

}  // namespace tidemark::test
