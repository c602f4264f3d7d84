#include "tests/pipeline/simulation/simulation.hpp"

#include <fmt/format.h>

#include <set>

#include "tests/support/fake_collector.hpp"
#include "tests/support/fake_folder.hpp"
#include "tests/support/random_query.hpp"
#include "tests/support/stepped_agent.hpp"

namespace tidemark::test {
namespace {

constexpr Time start{Duration{1'798'848'000'000}};
constexpr int steps = 400;

struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Simulation {
 public:
  Simulation(std::uint64_t seed, const std::optional<std::string>& ignored_sync)
      : random_(seed), folder_(~seed) {
    folder_.ignored_sync = ignored_sync;
    rules_.source = "edge";
    // The totals are checked on the first query, so it takes each reading once.
    Query& first = rules_.queries.front();
    first.window = random_.pick<Duration>({10s, 1min});
    first.idle = random_.pick<Duration>({0s, 20s, forever});
    first.pauses_to_catch_up = random_.one_in(2);
    for (auto more = random_.below(3); more > 0; --more) rules_.queries.push_back(make_query(more));
    use_rules();
    rules_.side_output = random_.pick({SideOutput::with_results, SideOutput::separate});
    rules_.shards = 1 + random_.below(3);
    // What memory pressure and forgetting decide may depend on the shard count.
    if (kind_ == Kind::short_of_memory) {
      rules_.state_bytes = 12 * KiB * rules_.shards * rules_.queries.size();
      limits_.max_offline = rules_.max_offline = 15min;
    }
    if (random_.one_in(3)) collector_.most_lines = 1 + random_.below(5);
    if (kind_ == Kind::refusals) collector_.poison = R"("reason":"invalid")";
  }

  void run() {
    for (int step = 0; step < steps; ++step) {
      try {
        if (agent_) take_step(*agent_);
        if (!agent_) start_agent();
      } catch (const Crash&) {
        crash();
      }
    }
    finish();
    if (!collector_.breach.empty()) throw Failure(collector_.breach);
    if (kind_ != Kind::changing_query) compare_with_unbroken_run();
    if (kind_ != Kind::short_of_memory) check_totals();
  }

 private:
  enum class Kind : std::uint8_t { changing_shards, changing_query, short_of_memory, refusals };
  struct Upload {
    std::string text;
    std::string key;
  };

  Query make_query(std::size_t number) {
    Query query = random_query(random_);
    query.name = fmt::format("other-{}", number);
    query.aggregates.emplace_back("stddev");
    if (random_.one_in(3))
      query.alert =
          query.kind == WindowKind::session ? "count > 1" : "count > 1 or count < previous.count";
    if (random_.one_in(10)) query.kind = WindowKind::none;
    return query;
  }

  void use_rules() {
    reading_.serve(rules_);
    reader_ = std::make_unique<JsonReader>(reading_);
  }

  void replace_lookup(SteppedAgent& agent) {
    auto table = std::make_shared<LookupTable>(std::vector<std::string>{"site"});
    table->add(fmt::format("d{}", random_.below(5)), {fmt::format("listed-{}", random_.below(2))});
    if (append(agent, {.kind = JournalEntry::Kind::lookup, .lookup = table})) sync(agent);
  }

  void take_step(SteppedAgent& agent) {
    const auto shard = random_.below(agent.rules().lanes());
    const Stream stream = random_.pick({Stream::results, Stream::side});
    const auto choice = random_.below(100);
    if (choice < 16) return send(agent);
    if (choice < 28) return sync(agent);
    if (choice < 46) return void(agent.step_shard(shard));
    if (choice < 64) return void(agent.step_writer(shard));
    if (choice < 70) return void(agent.store_post(stream));
    if (choice < 82) return void(agent.forward(stream));
    if (choice < 88) return pass_time(agent);
    if (choice < 90) return sync(agent), agent.begin_checkpoint();
    if (choice < 93) return sync(agent), agent.settle();
    if (choice < 94) return replace_lookup(agent);
    disturb();
  }

  void disturb() {
    using Mood = FakeCollector::Mood;
    const auto choice = random_.below(10);
    if (choice < 3) folder_.operations_left = random_.below(12);
    if (choice == 3) crash();
    if (choice == 4) now_.wall += random_.pick<Duration>({10h, -10h, 2s});
    if (choice == 5) folder_.room_bytes = random_.below(2000);
    if (choice == 6 || choice == 7) folder_.room_bytes.reset();
    if (choice >= 8) {
      collector_.mood =
          random_.pick({Mood::well, Mood::well, Mood::loses_replies,
                        kind_ == Kind::refusals ? Mood::refuses_everything : Mood::down});
    }
  }

  Upload make_upload() {
    Upload upload;
    const bool has_ids = random_.one_in(2);
    if (!has_ids) upload.key = fmt::format("upload-{}", readings_sent_);
    const auto device = random_.below(kind_ == Kind::short_of_memory ? 20 : 5);
    for (auto left = 1 + random_.below(6); left > 0; --left, ++readings_sent_) {
      const Time time =
          now_.wall - Duration{random_.between(0, random_.pick({5'000, 60'000, 900'000}))};
      upload.text +=
          fmt::format(R"({{"device":"d{}","ts":{},"name":"s{}","value":{},"user":"u{}"{}{}}})"
                      "\n",
                      random_.one_in(5) ? 0 : device, epoch_ms(time), random_.below(2),
                      static_cast<double>(random_.below(1000)) / 10, random_.below(4),
                      random_.pick({"", R"(,"site":"north")"}),
                      has_ids ? fmt::format(R"(,"message_id":{})", readings_sent_) : "");
    }
    if (random_.one_in(6)) upload.text += "broken\n";
    return upload;
  }

  // Whatever got no acknowledgement is sent again.
  void send(SteppedAgent& agent) {
    if (to_send_.empty()) to_send_.push_back(make_upload());
    const Upload& upload = to_send_.front();
    // A retry that a clock step has put in the future would rightly be set aside a second time.
    const TimeLimits limits{forever, limits_.max_offline};
    if (!append(agent,
                {.batch = read_upload(*reader_, upload.text, now_.wall, limits, upload.key)}))
      return;
    awaiting_.push_back(upload);
    // The reply may be lost even so.
    if (!random_.one_in(8)) to_send_.pop_front();
  }

  bool append(SteppedAgent& agent, JournalEntry entry) {
    const Batch batch = entry.batch;
    if (!agent.append(entry, now_)) return false;
    entry.batch = batch;
    log_[entry.number] = std::move(entry);
    return true;
  }

  void sync(SteppedAgent& agent) {
    agent.sync();
    awaiting_.clear();
    synced_entries_ = agent.store.journal().log().end().frames;
  }

  void pass_time(SteppedAgent& agent) {
    const Duration passed{random_.between(0, random_.pick({2'000, 30'000, 400'000}))};
    now_ = {now_.wall + passed, now_.uptime + passed};
    if (random_.one_in(2)) append(agent, {});
  }

  void crash() {
    agent_.reset();
    random_.one_in(2) ? folder_.cut_power() : folder_.kill_process();
    to_send_.insert(to_send_.begin(), awaiting_.begin(), awaiting_.end());
    awaiting_.clear();
    now_.uptime = Duration{random_.between(0, 1'000'000)};
    if (random_.one_in(4)) folder_.operations_left = random_.below(30);
    if (kind_ != Kind::short_of_memory && random_.one_in(2)) rules_.shards = 1 + random_.below(4);
    if (kind_ == Kind::changing_query && random_.one_in(2))
      rules_.queries.front().window = random_.pick<Duration>({10s, 1min});
    if (kind_ == Kind::changing_query && random_.one_in(3)) {
      rules_.queries.resize(1 + random_.below(rules_.queries.size()));
      if (random_.one_in(2))
        rules_.queries.push_back(
            make_query(random_.below(1000) + 3 + 1000 * rules_.queries.size()));
      use_rules();
    }
  }

  void start_agent() {
    // A start needs a little room, for instance to write the format anew.
    if (folder_.room_bytes) folder_.room_bytes = std::max<std::uint64_t>(*folder_.room_bytes, 100);
    agent_ = std::make_unique<SteppedAgent>(
        folder_, collector_, random_.pick<std::size_t>({1, 700, 64 * KiB}),
        [](const Damage& damage) { throw Failure("false alarm: " + damage.describe()); });
    SteppedAgent& agent = *agent_;
    const auto entries = agent.store.journal().log().end().frames;
    if (entries < synced_entries_) throw Failure("an acknowledged upload is gone");
    log_.erase(log_.lower_bound(entries), log_.end());
    rules_.renew_generations(++starts_);
    // So that the start adds no entry of its own.
    std::shared_ptr<const LookupTable> lookup;
    for (const auto& [number, entry] : log_) {
      if (entry.lookup) lookup = entry.lookup;
    }
    agent.recover(
        rules_, now_,
        [&] {
          heal();
          for (const Stream stream : all_streams) {
            // Once parked records fill their share, only mending the collector makes room.
            if (agent.forward(stream).trouble.find("parked") != std::string::npos)
              collector_.poison.clear();
          }
        },
        lookup);
    if (random_.one_in(2)) agent.store.journal().log().bypass_cache();
  }

  void heal() {
    folder_.room_bytes.reset();
    collector_.mood = FakeCollector::Mood::well;
  }

  void finish() {
    heal();
    folder_.operations_left.reset();
    collector_.poison.clear();
    if (!agent_) start_agent();
    SteppedAgent& agent = *agent_;
    const auto settle = [&] {
      sync(agent);
      agent.begin_checkpoint();
      agent.settle();
    };
    for (settle(); !to_send_.empty(); settle()) send(agent);
    for (int device = 0; device < 20; ++device) {
      const auto promise =
          fmt::format(R"({{"device":"d{}","watermark":{}}})", device, epoch_ms(start + 1000h));
      if (!append(agent, {.batch = read_upload(*reader_, promise, now_.wall, {forever, forever})}))
        throw Failure("no room came back");
    }
    settle();
    for (const Stream stream : all_streams) agent.store.parked(stream).request_resend();
    settle();
    rules_ = agent.rules();
  }

  // The same entries, through shards that never stop, with a plain set for Idempotency-Keys.
  void compare_with_unbroken_run() {
    Results expected;
    Rules rules = rules_;
    if (kind_ != Kind::short_of_memory) rules.shards = 1;
    const Recovered unbroken{rules, make_shard_workers(rules, ndjson_format(), MiB)};
    RequestKeys few_keys;
    few_keys.set_limits(rules.dedup, rules.request_key_bytes());
    std::set<RequestKey> keys;
    for (auto& [number, entry] : log_) {
      Batch& batch = entry.batch;
      if (kind_ == Kind::short_of_memory) {
        few_keys.mark_duplicates(batch, entry.clock.elapsed);
        few_keys.remember(batch, entry.clock.elapsed);
      } else if (!batch.keyed_uploads.empty() && !keys.insert(batch.keyed_uploads[0].key).second) {
        for (Run& run : batch.runs) run.duplicate = true;
      }
      unbroken.process(entry, [&](const ShardOutput& output) {
        for (const auto& line : split_lines(std::get<ResultLines>(output).lines))
          add(expected, line);
      });
    }
    Results received;
    for (const std::string& line : collector_.received) add(received, line);
    const auto [left, right] = std::ranges::mismatch(expected, received);
    if (left == expected.end() && right == received.end()) return;
    const std::string identity =
        (right == received.end() || (left != expected.end() && left->first < right->first) ? left
                                                                                           : right)
            ->first;
    throw Failure(fmt::format("expected\n{}but received\n{}", fmt::join(expected[identity], ""),
                              fmt::join(received[identity], "")));
  }

  void add(Results& results, const std::string& line) const {
    // A parked pane is dropped once a later one is delivered, so only the last is sure to come.
    const std::string compared = kind_ == Kind::short_of_memory ? line : without_seq(line);
    if (kind_ != Kind::refusals) return add_result(results, compared);
    const auto identity = ndjson_format().identify(compared);
    auto& lines = results[std::string(identity.text)];
    if (identity.revises) lines.clear();
    lines.push_back(compared);
  }

  void check_totals() const {
    std::map<std::string_view, std::int64_t> counts;
    for (const std::string& line : collector_.received) {
      if (line.find(R"("query":"default")") == std::string::npos) continue;
      counts[ndjson_format().identify(line).text] =
          line.starts_with(R"({"type":"side")") ? 1 : integer_field(line, "count");
    }
    std::int64_t counted = 0;
    for (const auto& [identity, count] : counts) counted += count;
    if (counted != readings_sent_)
      throw Failure(fmt::format("sent {} readings, but counted {}", readings_sent_, counted));
  }

  Random random_;
  const Kind kind_ = random_.pick({Kind::changing_shards, Kind::changing_shards,
                                   Kind::changing_query, Kind::short_of_memory, Kind::refusals});
  FakeFolder folder_;
  FakeCollector collector_;
  Rules rules_;
  TimeLimits limits_{forever, forever};
  HostTime now_{start, 0ms};
  ReadOptions reading_;
  std::unique_ptr<JsonReader> reader_;
  std::uint64_t starts_ = 0;
  std::unique_ptr<SteppedAgent> agent_;

  std::deque<Upload> to_send_;
  std::vector<Upload> awaiting_;
  std::int64_t readings_sent_ = 0;
  std::map<std::uint64_t, JournalEntry> log_;  // As senders sent it.
  std::uint64_t synced_entries_ = 0;
};

}  // namespace

std::string simulate(std::uint64_t seed, const std::optional<std::string>& ignored_sync) {
  try {
    Simulation(seed, ignored_sync).run();
    return {};
  } catch (const std::runtime_error& failure) {
    return failure.what();
  }
}

}  // namespace tidemark::test
