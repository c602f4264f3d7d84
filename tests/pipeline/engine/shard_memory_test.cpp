#include <fmt/format.h>
#include <gtest/gtest.h>

#include "pipeline/engine/shard.hpp"
#include "tests/support/lines.hpp"

namespace tidemark::test {
namespace {

class ShardMemoryTest : public testing::Test, ResultSink {
 protected:
  static constexpr Time start{Duration{1'798'848'000'000}};

  bool put(const Pane& pane) override {
    const std::string_view device = pane.window.device.value_or("");
    const auto key =
        fmt::format("{} {} {}", device, pane.window.name, epoch_ms(pane.window.bounds.start));
    EXPECT_TRUE(pane.number > 0 || !counts.contains(key)) << key << " started again from zero";
    counts[key] = pane.totals.readings;
    flushes += pane.timing == Timing::flush && device.starts_with("known") ? 1 : 0;
    return true;
  }
  void put(const Alert&) override {}
  void put(const ForwardedRecord&) override {}
  void put(const SideRecord& record) override {
    ++set_aside[std::string(record.device.substr(0, 5))];
  }

  ResultSink& sink() { return *this; }

  void send(const std::string& device, Duration at, const std::string& fields = R"("v":1)") {
    now = std::max(now, at);
    const auto text =
        fmt::format(R"({{"device":"{}","ts":{},{}}})", device, epoch_ms(start + at), fields);
    shard.apply({start + now, now}, read_upload(reader, text, start + now));
    ASSERT_LT(shard.stats().state_bytes, rules.state_bytes);
  }

  const Rules rules{.queries = {{.window = 10s, .max_lateness = 10s, .pauses_to_catch_up = false}},
                    .state_bytes = 256 * KiB};
  const ReadOptions reading;
  JsonReader reader{reading};
  Shard shard{rules, 0, *this};
  Duration now{};
  std::map<std::string, std::uint64_t> counts;
  std::map<std::string, int> set_aside;
  int flushes = 0;
};

TEST_F(ShardMemoryTest, AFloodOfOneOffIdsHarmsNoKnownDeviceAndRoomComesBack) {
  for (int second = 0; second < 30; ++second) {
    for (int known = 0; known < 50; ++known) send(fmt::format("known-{}", known), 1s * second);
    for (int once = 0; once < 300 && second >= 2; ++once)
      send(fmt::format("flood-{}-{}", second, once), 1s * second);
  }
  EXPECT_GT(set_aside["flood"], 0);
  EXPECT_EQ(flushes, 0);
  for (int fresh = 0; fresh < 100; ++fresh) send(fmt::format("fresh-{}", fresh), 41s);
  EXPECT_EQ(set_aside["known"] + set_aside["fresh"], 0);

  shard.close_windows();
  std::int64_t counted = set_aside["flood"];
  for (const auto& [key, count] : counts) counted += static_cast<std::int64_t>(count);
  EXPECT_EQ(counted, 30 * 50 + 28 * 300 + 100);
}

TEST_F(ShardMemoryTest, DeadDevicesGiveWayToLiveOnes) {
  for (int dead = 0; dead < 3000; ++dead) {
    for (int upload = 0; upload < 2; ++upload) send(fmt::format("dead-{}", dead), 100ms * dead);
    send("known", 100ms * dead);
  }
  EXPECT_EQ(flushes + set_aside["known"] + set_aside["dead-"], 0);
  // Its window was sent and released, whether or not the device is still remembered.
  send("dead-0", 0s);
  EXPECT_EQ(set_aside["dead-"], 1);
}

TEST_F(ShardMemoryTest, OneDeviceCannotTakeTheRoomOfOthers) {
  for (int upload = 0; upload < 2; ++upload) send("known", 0s);
  for (int series = 0; series < 5000; ++series)
    send("greedy", 0s, fmt::format(R"("series-{}":1)", series));
  EXPECT_GT(set_aside["greed"], 0);
  EXPECT_EQ(flushes, 0);
}

TEST_F(ShardMemoryTest, ABacklogBeyondADevicesShareCountsWhole) {
  Rules patient = rules;
  patient.queries[0].max_lateness = 24h;
  Shard small(patient, 0, sink());
  for (Duration at = 0s; at < 20h; at += 10s) {
    const auto text = fmt::format(R"({{"device":"d","ts":{},"v":1}})", epoch_ms(start + at));
    small.apply({start + 20h}, read_upload(reader, text, start + 20h));
  }
  EXPECT_LT(small.stats().state_bytes, rules.state_bytes);
  small.close_windows();
  EXPECT_EQ(counts.size(), 20h / 10s);
  EXPECT_TRUE(set_aside.empty());
}

TEST_F(ShardMemoryTest, PanesThatFallDueTogetherStayWithinTheBudget) {
  Rules retracting = rules;
  retracting.queries[0].panes = PaneMode::retracting;
  Shard small(retracting, 0, sink());
  for (int device = 0; device < 100; ++device) {
    const auto text = fmt::format(R"({{"device":"d{}","ts":{},"v":[1,2,3,4,5,6,7,8,9]}})", device,
                                  epoch_ms(start));
    small.apply({start}, read_upload(reader, text, start));
  }
  small.apply({start + 5min, 5min}, {});
  EXPECT_EQ(counts.size(), 900);
  EXPECT_LT(small.stats().state_bytes, rules.state_bytes * 9 / 8);
}

TEST_F(ShardMemoryTest, AForgottenDevicesSlidingWindowsDoNotStartAgain) {
  Rules sliding = rules;
  sliding.queries[0] = {.window = 5min, .slide = 1min};
  sliding.max_offline = 1h;
  Shard small(sliding, 0, sink());
  const auto upload = [&](Duration time, Duration at) {
    const auto text = fmt::format(R"({{"device":"d","ts":{},"v":1}})", epoch_ms(start + time));
    small.apply({start + at, at}, read_upload(reader, text, start + at));
  };
  upload(30s, 30s);
  upload(70s, 2h);
  small.close_windows();
  EXPECT_EQ(counts.size(), 6);
  EXPECT_EQ(set_aside["d"], 1);
}

TEST_F(ShardMemoryTest, AQueryMayUseTheRoomThatOthersLeave) {
  Rules several = rules;
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g"})
    several.queries.push_back({.name = name, .by_arrival = true, .where = "value < 0"});
  Shard small(several, 0, sink());
  for (int device = 0; device < 200; ++device) {
    const auto text = fmt::format(R"({{"device":"d{}","ts":{},"v":1}})", device, epoch_ms(start));
    small.apply({start}, read_upload(reader, text, start));
  }
  EXPECT_EQ(small.stats().of_all_queries().windows, 200);
}

TEST_F(ShardMemoryTest, RecordsThatDifferOnlyALittleAreNoDuplicates) {
  for (int record = 0; record < 1000; ++record) {
    send("d", 1ms * (record % 10),
         fmt::format(R"("v{}":1.00000000000000{}2,"message_id":{})", record / 10 % 5,
                     record / 50 % 2, record / 100));
  }
  EXPECT_EQ(shard.stats().duplicate_readings, 0);
}

TEST_F(ShardMemoryTest, IdsOfExpiredWindowsGoFirst) {
  send("silent", 0s, R"("v":1,"message_id":"a")");
  for (int id = 0; id < 10'000; ++id)
    send("chatty", 100ms * id, fmt::format(R"("v":1,"message_id":{})", id));
  send("silent", 0s, R"("v":1,"message_id":"a")");
  EXPECT_EQ(shard.stats().duplicate_readings, 1);
}

TEST_F(ShardMemoryTest, ThenTheOldestIdsGoAndTheHorizonShows) {
  for (int id = 0; id < 5000; ++id)
    send("chatty", 1ms * id, fmt::format(R"("v":1,"message_id":{})", id));
  send("chatty", 4999ms, R"("v":1,"message_id":4999)");
  EXPECT_EQ(shard.stats().duplicate_readings, 1);
  EXPECT_GT(shard.stats().ids_dropped_through, 1s);
}

}  // namespace
}  // namespace tidemark::test
