#include "agent/flags/values.hpp"

#include <gtest/gtest.h>

#include "pipeline/bytes.hpp"

namespace tidemark {
namespace {

TEST(FlagValues, Durations) {
  EXPECT_EQ(parse_duration("0"), 0ms);
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("1.1s"), 1100ms);
  EXPECT_EQ(parse_duration("7d"), 168h);
  EXPECT_EQ(parse_duration_or_off("off"), forever);
  for (const char* wrong :
       {"", "10", "-1s", "1 s", "1M", "s", "0.5ms", "infs", "1e3s", "99999999999d", "off"}) {
    EXPECT_THROW(parse_duration(wrong), std::invalid_argument) << wrong;
  }
}

TEST(FlagValues, Sizes) {
  EXPECT_EQ(parse_size("1.5KiB", 1, GiB), 1536);
  EXPECT_EQ(parse_size("64MiB", 1, GiB), 64 * MiB);
  EXPECT_EQ(parse_size("2MB", 1, GiB), 2'000'000);
  for (const char* wrong : {"64", "0", "2GiB", "64mib", "-1MiB"}) {
    EXPECT_THROW(parse_size(wrong, 1, GiB), std::invalid_argument) << wrong;
  }
}

}  // namespace
}  // namespace tidemark
