#include "agent/replay/replayer.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/agent/reference.hpp"
#include "tests/support/random_query.hpp"

namespace tidemark::test {
namespace {

EngineOptions random_options(Random& random) {
  EngineOptions options;
  auto& queries = options.rules.queries;
  queries = {random_query(random)};
  if (random.one_in(4)) queries.emplace_back(random_query(random)).name = "second";
  options.reading.time_unit = TimeUnit::milliseconds;
  options.reading.time_limits = {random.pick<Duration>({5min, forever}),
                                 random.pick<Duration>({15min, 2h, forever})};
  options.rules.max_offline = options.reading.time_limits.max_offline;
  options.rules.shards = 1 + random.below(5);
  options.reading.serve(options.rules);
  return options;
}

// Times fall on a coarse grid, so that many of them meet a boundary exactly.
std::vector<Reference::Upload> random_uploads(Random& random) {
  const auto some_time = [&](std::int64_t most_seconds) {
    return 5s * random.between(0, most_seconds / 5);
  };
  Time clock{random.pick<Duration>({-1h, 1'798'848'000s})};
  std::vector<Reference::Upload> uploads(80);
  for (auto& [arrival, records] : uploads) {
    clock += some_time(random.pick({0, 10, 10, 60, 700}));
    arrival = clock - (random.one_in(10) ? some_time(60) : 0s);
    const auto device = random.below(4);
    records.resize(1 + random.below(random.pick({5, 5, 5, 30})));
    for (auto& record : records) {
      record.device = fmt::format("d{}", random.one_in(6) ? random.below(9) : device);
      record.time = clock - some_time(random.pick({10, 10, 100, 400, 1500})) +
                    (random.one_in(20) ? some_time(600) : 0s) - 1ms * random.below(2);
      if (!random.one_in(12)) record.name = fmt::format("s{}", random.below(random.pick({2, 40})));
      if (!random.one_in(8))
        record.value = static_cast<double>(random.between(-999, 999)) /
                       8;  // So that sums are exact in any order.
      record.user = fmt::format("u{}", random.below(5));
      if (!random.one_in(4))
        record.site = fmt::format("site-{}", random.one_in(8) ? 9 : device % 2);
    }
  }
  return uploads;
}

std::string to_json(const Reference::Upload& upload, Random& random) {
  const auto arrival = fmt::format(R"("received_at":{})", epoch_ms(upload.arrival));
  const bool is_envelope = upload.records.size() > 1 && random.one_in(2);
  std::vector<std::string> records;
  for (const auto& [device, time, name, value, user, site] : upload.records) {
    std::vector fields{
        fmt::format(R"("device":"{}")", device),
        fmt::format(R"("{}":{})", name.empty() ? "watermark" : "ts", epoch_ms(time))};
    if (!name.empty())
      fields.push_back(
          fmt::format(R"("name":"{}","value":{})", name, value ? fmt::to_string(*value) : "null"));
    fields.push_back(fmt::format(R"("user":"{}")", user));
    if (site) fields.push_back(fmt::format(R"("site":"{}")", *site));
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

std::string text_of(const std::vector<Reference::Upload>& uploads, Random& random) {
  std::string text;
  for (const auto& upload : uploads) text += to_json(upload, random);
  return text;
}

TEST(Replayer, AnyShardCountAndAnySplitGiveThePanesOfTheReference) {
  std::vector<std::string> unseen{
      R"("timing":"on_time")", R"("timing":"late")",    R"("timing":"idle")",
      R"("timing":"flush")",   R"("timing":"early")",   R"("reason":"late")",
      R"("reason":"future")",  R"("reason":"too_old")", R"("retract":true)",
      R"("index":1)",          R"("completeness":0.5)", R"("count":0)"};
  const auto first = setting("TIDEMARK_FIRST_SEED", 0);
  for (auto seed = first; seed < first + setting("TIDEMARK_SEEDS", 400); ++seed) {
    Random random(seed);
    const EngineOptions options = random_options(random);
    const auto uploads = random_uploads(random);
    Results expected;
    for (std::uint32_t query = 0; query < options.rules.queries.size(); ++query) {
      Reference reference(options.rules, query, options.reading.time_limits, expected);
      for (const auto& upload : uploads) reference.apply(upload);
      reference.finish();
    }
    Results actual = replay(options, text_of(uploads, random), random);
    for (const auto& [identity, lines] : expected) {
      ASSERT_EQ(actual[identity], lines) << "seed " << seed;
      const std::string& last = lines.back();
      std::erase_if(unseen, [&](const auto& text) { return last.find(text) != std::string::npos; });
    }
    for (const auto& [identity, lines] : actual)
      ASSERT_EQ(lines, expected[identity]) << "seed " << seed;
  }
  EXPECT_THAT(unseen, testing::IsEmpty()) << "the input must reach every rule";
}

// What a consumer is left with for each series: the count, with sessions' parts added up.
std::map<std::string, std::int64_t> final_counts(const Results& results, PaneMode mode,
                                                 WindowKind kind) {
  std::map<std::string, std::int64_t> counts;
  for (const auto& [identity, lines] : results) {
    if (!identity.starts_with(R"({"type":"window")")) continue;
    std::int64_t count = 0;
    for (const std::string& line : lines) {
      const std::int64_t in_pane = integer_field(line, "count");
      const bool is_retraction = line.find(R"("retract":true)") != std::string::npos;
      count =
          is_retraction ? count - in_pane : in_pane + (mode == PaneMode::accumulating ? 0 : count);
    }
    // A discarding session does not take back what it sent under its earlier bounds.
    counts[kind == WindowKind::session ? identity.substr(0, identity.find(R"(,"start":)"))
                                       : identity] += count;
  }
  return counts;
}

TEST(Replayer, DiscardingPanesAddUpAndRetractionsCancelToTheAccumulatingResult) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    EngineOptions options = random_options(random);
    options.rules.queries.resize(1);
    options.reading.serve(options.rules);
    const std::string text = text_of(random_uploads(random), random);
    const auto counts_with = [&](PaneMode mode) {
      Query& query = options.rules.queries[0];
      query.panes = mode;
      return final_counts(replay(options, text, random), mode, query.kind);
    };
    const auto accumulated = counts_with(PaneMode::accumulating);
    ASSERT_FALSE(accumulated.empty()) << "seed " << seed;
    ASSERT_EQ(counts_with(PaneMode::discarding), accumulated) << "seed " << seed;
    ASSERT_EQ(counts_with(PaneMode::retracting), accumulated) << "seed " << seed;
  }
}

}  // namespace
}  // namespace tidemark::test
