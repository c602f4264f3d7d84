#include "agent/replay/replayer.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/agent/reference.hpp"
#include "tests/support/random.hpp"

namespace tidemark::test {
namespace {

EngineOptions random_options(Random& random) {
  EngineOptions options;
  Query& query = options.rules.queries.front();
  query.window = random.pick<Duration>({7ms, 10s, 1min, 1h});
  query.max_delay = random.pick<Duration>({0s, 5s, 2min, forever});
  query.idle = random.pick<Duration>({0s, 1min, 20min, forever});
  query.pauses_to_catch_up = random.one_in(2);
  if (!query.pauses_to_catch_up) query.max_lateness = random.pick<Duration>({0s, 30s, 1h});
  options.reading.time_unit = TimeUnit::milliseconds;
  options.reading.time_limits = {random.pick<Duration>({5min, forever}),
                                 random.pick<Duration>({15min, 2h, forever})};
  options.rules.max_offline = options.reading.time_limits.max_offline;
  options.rules.shards = 1 + random.below(5);
  return options;
}

// Times fall on a coarse grid, so that many of them meet a boundary exactly.
std::vector<Reference::Upload> random_uploads(Random& random) {
  const auto some_time = [&](std::int64_t most_seconds) {
    return 5s * random.between(0, most_seconds / 5);
  };
  Time clock{random.pick<Duration>({-1h, 1'798'848'000s})};
  std::vector<Reference::Upload> uploads(150);
  for (auto& [arrival, records] : uploads) {
    clock += some_time(random.pick({0, 10, 10, 60, 700}));
    arrival = clock - (random.one_in(10) ? some_time(60) : 0s);
    const auto device = random.below(4);
    records.resize(1 + random.below(5));
    for (auto& record : records) {
      record.device = fmt::format("d{}", random.one_in(6) ? random.below(9) : device);
      record.time = clock - some_time(random.pick({10, 10, 100, 400, 1500})) +
                    (random.one_in(20) ? some_time(600) : 0s) - 1ms * random.below(2);
      if (!random.one_in(12)) record.name = fmt::format("s{}", random.below(random.pick({2, 40})));
      if (!random.one_in(8)) record.value = static_cast<double>(random.between(-999, 999)) / 10;
    }
  }
  return uploads;
}

std::string to_json(const Reference::Upload& upload, Random& random) {
  const auto arrival = fmt::format(R"("received_at":{})", epoch_ms(upload.arrival));
  const bool is_envelope = upload.records.size() > 1 && random.one_in(2);
  std::vector<std::string> records;
  for (const auto& [device, time, name, value] : upload.records) {
    std::vector fields{
        fmt::format(R"("device":"{}")", device),
        fmt::format(R"("{}":{})", name.empty() ? "watermark" : "ts", epoch_ms(time))};
    if (!name.empty())
      fields.push_back(
          fmt::format(R"("name":"{}","value":{})", name, value ? fmt::to_string(*value) : "null"));
    if (!is_envelope) fields.push_back(arrival);
    std::swap(fields[0], fields[random.below(fields.size())]);
    records.push_back(fmt::format("{{{}}}", fmt::join(fields, random.pick({",", ",", ",\n  "}))));
  }
  if (records.size() == 1) return records[0] + "\n";
  const auto list = fmt::format("[{}]", fmt::join(records, random.pick({",", ",\n"})));
  return is_envelope ? fmt::format("{{\"events\":{},{}}}\r\n", list, arrival) : list + "\n";
}

Results replay(const EngineOptions& options, std::string_view text, Random& random) {
  Results results;
  Replayer replayer(options, [&](Stream, std::string_view lines) {
    for (const auto& line : split_lines(lines)) add_result(results, without_seq(line));
  });
  const auto largest_read = random.pick<std::size_t>({20, 500, 100'000});
  replayer.replay([&](std::span<char> space) {
    const auto bytes =
        text.copy(space.data(), std::min(space.size(), 1 + random.below(largest_read)));
    text.remove_prefix(bytes);
    return bytes;
  });
  replayer.finish();
  return results;
}

TEST(Replayer, AnyShardCountAndAnySplitGiveThePanesOfTheReference) {
  std::string all_output;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const EngineOptions options = random_options(random);
    Reference reference(options.rules, options.reading.time_limits);
    std::string text;
    for (const auto& upload : random_uploads(random)) {
      reference.apply(upload);
      text += to_json(upload, random);
    }
    Results expected = reference.finish();
    Results actual = replay(options, text, random);
    for (const auto& [identity, lines] : expected) {
      ASSERT_EQ(actual[identity], lines) << "seed " << seed;
      if (seed < 50) all_output += lines.back();
    }
    ASSERT_EQ(actual.size(), expected.size()) << "seed " << seed;
  }
  // The input must reach every rule.
  for (const char* text :
       {R"("timing":"on_time")", R"("timing":"late")", R"("timing":"idle")", R"("timing":"flush")",
        R"("reason":"late")", R"("reason":"future")", R"("reason":"too_old")"}) {
    EXPECT_NE(all_output.find(text), std::string::npos) << text;
  }
}

}  // namespace
}  // namespace tidemark::test
