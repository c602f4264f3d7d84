#include "tests/pipeline/simulation/simulation.hpp"

#include <gtest/gtest.h>

#include "tests/support/random.hpp"

namespace tidemark::test {
namespace {

TEST(Simulation, OutputEqualsThatOfAnUnbrokenRun) {
  const auto first = setting("TIDEMARK_FIRST_SEED", 0);
  for (auto seed = first; seed < first + setting("TIDEMARK_SEEDS", 500); ++seed) {
    ASSERT_EQ(simulate(seed), "") << "seed " << seed;
  }
}

class RemovedSync : public testing::TestWithParam<const char*> {};

TEST_P(RemovedSync, IsCaught) {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    if (!simulate(seed, GetParam()).empty()) return;
  }
  FAIL() << "no seed noticed";
}

INSTANTIATE_TEST_SUITE_P(Simulation, RemovedSync,
                         testing::Values("journal-", "outbox-", "outbox.cursor", "checkpoint.new",
                                         "parked-", "."));

}  // namespace
}  // namespace tidemark::test
