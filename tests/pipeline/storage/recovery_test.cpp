#include <fmt/format.h>
#include <gmock/gmock.h>

#include "pipeline/engine/shard.hpp"
#include "tests/support/fake_collector.hpp"
#include "tests/support/fake_folder.hpp"
#include "tests/support/stepped_agent.hpp"

namespace tidemark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class RecoveryTest : public testing::Test {
 protected:
  static constexpr HostTime now{Time{Duration{1'798'848'100'000}}, 0ms};

  SteppedAgent& start() {
    agent.reset();
    SteppedAgent& started = agent.emplace(folder, collector, MiB, [&](const Damage& damage) {
      reports.push_back(damage.describe());
    });
    rules.renew_generations(rules.generation(0));
    started.recover(rules, now, [] { FAIL(); });
    return started;
  }

  void send(SteppedAgent& to, int device, int second) {
    const auto text =
        fmt::format(R"({{"device":"d{}","ts":{},"v":1}})", device, 1'798'848'000 + second);
    JournalEntry entry{.batch = read_upload(reader, text, now.wall)};
    ASSERT_TRUE(to.append(entry, now));
    to.settle();
  }

  // For the first minute, as a collector works it out: the highest pane of each generation.
  std::int64_t counted(int device) {
    std::map<std::string_view, std::int64_t> counts;
    for (const std::string& line : collector.received) {
      if (line.find(fmt::format(R"("d{}","name":"v","start":1798848000000)", device)) ==
          std::string::npos)
        continue;
      counts[ndjson_format().identify(line).text] = integer_field(line, "count");
    }
    std::int64_t total = 0;
    for (const auto& [identity, count] : counts) total += count;
    return total;
  }

  FakeFolder folder;
  FakeCollector collector;
  Rules rules{.shards = 2};
  ReadOptions reading;
  JsonReader reader{reading};
  std::vector<std::string> reports;
  std::optional<SteppedAgent> agent;
};

TEST_F(RecoveryTest, ANewerFormatIsRefusedUntouched) {
  send(start(), 1, 0);
  ASSERT_TRUE(write_sole_frame(*folder.open("format"), bytes_of(format_version + 1)));
  folder.operations_left = 0;  // Any change would throw a Crash instead.
  EXPECT_THAT([&] { start(); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("has format 2")));
}

// Whichever byte of the checkpoint is hit, a partial result must never replace a fuller one, and
// nothing may count twice.
TEST_F(RecoveryTest, ADamagedCheckpointCostsOnlyWhatHadNotBeenSent) {
  SteppedAgent& first = start();
  for (int device = 0; device < 4; ++device) {
    for (const int second : {0, 1, 70}) send(first, device, second);
  }
  first.begin_checkpoint();
  for (int device = 0; device < 4; ++device) send(first, device, 2);
  agent.reset();
  std::map<std::string, std::string> files;
  for (const auto& [name, size] : folder.list("")) files[name] = folder.contents(name);
  const FakeCollector before = collector;

  for (std::size_t offset = 0; offset < files[checkpoint_name].size(); offset += 13) {
    SCOPED_TRACE(offset);
    agent.reset();
    for (const auto& [name, size] : folder.list("")) folder.remove(name);
    for (auto [name, bytes] : files) {
      if (name == checkpoint_name) bytes[offset] ^= 1;
      folder.create(name, Caching::usual);
      folder.overwrite(name, bytes);
    }
    collector = before;
    reports.clear();

    start();
    SteppedAgent& again = start();
    EXPECT_THAT(reports,
                ElementsAre(HasSubstr("the damaged bytes are kept in damaged-checkpoint-")));
    for (int device = 0; device < 4; ++device) {
      for (const int second : {3, 80}) send(again, device, second);
      EXPECT_EQ(counted(device), 4);
    }
    EXPECT_EQ(collector.breach, "");
  }
}

TEST_F(RecoveryTest, ADeviceThatSpansPartsIsLoadedWholeOrNotAtAll) {
  rules.queries.front().window = 1ms;
  rules.queries.front().max_delay = forever;
  std::string text;
  for (int window = 0; window < 5000; ++window)
    text += fmt::format("{{\"device\":\"d\",\"ts\":{},\"v\":1}}\n", epoch_ms(now.wall) + window);
  struct Sink : ResultSink {
    bool put(const Pane& /*pane*/) override { return true; }
    void put(const Alert& /*alert*/) override {}
    void put(const ForwardedRecord& /*record*/) override {}
    void put(const SideRecord& /*record*/) override {}
  } sink;
  rules.shards = 1;
  Shard saver(rules, 0, sink);
  saver.apply({now.wall}, read_upload(reader, text, now.wall));
  std::vector<StatePart> parts;
  saver.save([&](StatePart part) { parts.push_back(std::move(part)); });
  ASSERT_GT(parts.size(), 3);

  rules.renew_generations(rules.generation(0));
  for (std::size_t lost = 0; lost < parts.size(); ++lost) {
    Shard loader(rules, 0, sink);
    for (std::size_t index = 0; index < parts.size(); ++index) {
      if (index != lost) loader.load(parts[index].bytes);
    }
    loader.finish_loading({now.wall}, true);
    EXPECT_EQ(loader.stats().of_all_queries().windows, parts[lost].groups == 0 ? 5000 : 0) << lost;
  }
}

}  // namespace
}  // namespace tidemark::test
