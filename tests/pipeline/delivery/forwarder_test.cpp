#include "pipeline/delivery/forwarder.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/fake_collector.hpp"
#include "tests/support/fake_folder.hpp"

namespace tidemark::test {
namespace {

class ForwarderTest : public testing::Test {
 protected:
  static std::string pane(int window, int index, bool is_bad = false) {
    return fmt::format(R"({{"type":"window","start":{},"pane":{},"timing":"{}"}})"
                       "\n",
                       window, index, is_bad ? "bad" : "good");
  }

  void post(std::string lines) {
    const auto count = static_cast<std::uint32_t>(split_lines(lines).size());
    ASSERT_TRUE(store.outbox(Stream::results).append(lines, count, {}, GiB));
  }

  // Returns whether the outbox was emptied.
  bool forward(int backoffs = 20) {
    while (backoffs > 0) {
      const Duration wait = forwarder.step({}).wait;
      if (wait == forever) return true;
      backoffs -= wait > 0ms ? 1 : 0;
    }
    return false;
  }

  std::uint64_t parked() { return store.parked(Stream::results).count(); }

  FakeFolder folder;
  Store store{folder, Access::exclusive, GiB,
              [](const Damage& damage) { FAIL() << damage.describe(); }};
  FakeCollector collector = [] {
    FakeCollector picky;
    picky.poison = "bad";
    return picky;
  }();
  Forwarder forwarder{store, Stream::results, collector, ndjson_format(), 0};
};

TEST_F(ForwarderTest, ExactlyTheBadRecordsAreParkedWhereverTheyStand) {
  constexpr int lines = 7;
  std::size_t good = 0;
  int window = 0;
  for (unsigned bad = 0; bad < 1U << lines; ++bad) {
    std::string text;
    for (int line = 0; line < lines; ++line) text += pane(window++, 0, (bad >> line & 1U) != 0);
    post(text);
    post(pane(window++, 0));
    good += lines + 1 - std::popcount(bad);
    ASSERT_TRUE(forward()) << bad;
    ASSERT_EQ(collector.received.size(), good) << bad;
    ASSERT_EQ(parked(), window - good) << bad;
  }
  EXPECT_EQ(collector.copies, 0);
}

TEST_F(ForwarderTest, OneBadRecordInThousandsIsFoundInFewPosts) {
  std::string text;
  for (int window = 0; window < 4000; ++window) text += pane(window, 0, window == 2718);
  post(text);
  ASSERT_TRUE(forward(1));
  EXPECT_EQ(parked(), 1);
  EXPECT_LT(collector.posts, 70);
}

TEST_F(ForwarderTest, ALongRunOfBadRecordsIsPassed) {
  std::string text;
  for (int window = 0; window < 1000; ++window) text += pane(window, 0, window < 900);
  post(text);
  ASSERT_TRUE(forward(5));
  EXPECT_EQ(parked(), 900);
}

TEST_F(ForwarderTest, ACollectorThatRefusesEverythingHasAnOutage) {
  const std::string text = pane(1, 0) + pane(1, 1) + pane(2, 0) + pane(1, 2);
  post(text);
  collector.mood = FakeCollector::Mood::refuses_everything;
  EXPECT_FALSE(forward());
  collector.mood = FakeCollector::Mood::well;
  EXPECT_TRUE(forward());
  EXPECT_EQ(parked(), 0);
  EXPECT_EQ(collector.received, split_lines(text));
}

TEST_F(ForwarderTest, AParkedPaneIsSentAgainOnlyIfNothingHasReplacedIt) {
  post(pane(1, 0, true) + pane(2, 0, true) + pane(3, 0) + pane(1, 1));
  ASSERT_TRUE(forward());
  collector.poison.clear();
  store.parked(Stream::results).request_resend();
  ASSERT_TRUE(forward());
  EXPECT_EQ(collector.received, split_lines(pane(3, 0) + pane(1, 1) + pane(2, 0, true)));
  EXPECT_EQ(parked(), 0);
}

TEST_F(ForwarderTest, RetryAfterIsHonoured) {
  post(pane(1, 0));
  collector.mood = FakeCollector::Mood::down;
  collector.retry_after = 2min;
  EXPECT_GE(forwarder.step({}).wait, 2min);
}

TEST(Backoff, AgentsThatLostTheSameCollectorStaySpreadOut) {
  std::map<std::int64_t, int> retries_in_second;
  for (std::uint64_t agent = 0; agent < 500; ++agent) {
    Backoff backoff(agent);
    for (int retry = 0; retry < 50; ++retry) ASSERT_LE(backoff.next(), Backoff::longest);
    ++retries_in_second[backoff.next() / 1s];
  }
  for (const auto& [second, retries] : retries_in_second) EXPECT_LT(retries, 50) << second;
}

}  // namespace
}  // namespace tidemark::test
