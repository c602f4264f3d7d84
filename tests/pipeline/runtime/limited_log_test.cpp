#include "pipeline/runtime/limited_log.hpp"

#include <gmock/gmock.h>

#include "pipeline/time.hpp"

namespace tidemark::test {
namespace {

using testing::ElementsAre;

class LimitedLogTest : public testing::Test {
 protected:
  void add(std::string_view topic, int lines, Duration at) {
    for (int line = 1; line <= lines; ++line)
      log.add(topic, LimitedLog::Level::info, std::to_string(line), start + at);
  }
  std::vector<std::string> take() { return std::exchange(written, {}); }

  const Steady::time_point start{};
  std::vector<std::string> written;
  LimitedLog log{[this](LimitedLog::Level, const std::string& line) { written.push_back(line); }};
};

TEST_F(LimitedLogTest, AFloodEndsWithItsLastLine) {
  add("flood", 100, 0s);
  EXPECT_THAT(take(), ElementsAre("1", "2", "3", "4", "5", "6"));
  log.release(start + 59s);
  EXPECT_THAT(take(), ElementsAre());
  log.release(start + 60s);
  log.release(start + 1h);
  EXPECT_THAT(take(), ElementsAre("100 (earlier lines on this left out: 93)"));
}

TEST_F(LimitedLogTest, ALastingFloodGetsALineAMinuteAndHarmsNoOtherTopic) {
  for (Duration at = 0s; at <= 1h; at += 1s) add("flood", 1, at);
  EXPECT_EQ(take().size(), 6 + 60);
  add("other", 2, 1h);
  EXPECT_THAT(take(), ElementsAre("1", "2"));
  add("flood", 100, 2h);
  EXPECT_EQ(take().size(), 6);
}

}  // namespace
}  // namespace tidemark::test
