#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "tests/fuzz/fuzzer.hpp"
#include "tests/support/fake_collector.hpp"
#include "tests/support/fake_folder.hpp"
#include "tests/support/stepped_agent.hpp"

// The input is a series of injuries to a real state folder, as random bytes would pass no checksum.
// Whatever they are, the agent must start and go on.
namespace tidemark::test {
namespace {

using Files = std::map<std::string, std::string>;

constexpr HostTime now{Time{Duration{1'798'848'100'000}}, 0ms};

void run_agent(FakeFolder& folder, FakeCollector& collector, std::initializer_list<int> seconds) {
  static const ReadOptions reading;
  static JsonReader reader(reading);
  Rules rules{.queries = {{.aggregates = {"count", "p50", "distinct(device)"}},
                          {.name = "sessions", .kind = WindowKind::session},
                          {.name = "fleet", .slide = 30s, .by_device = false}},
              .shards = 2};
  rules.renew_generations(seconds.size());
  SteppedAgent agent(folder, collector, MiB, [](const Damage&) {});
  agent.recover(rules, now, [] { require(false, "the disk has room"); });
  for (const int second : seconds) {
    const auto record = fmt::format(R"({{"device":"d{}","ts":{},"v":1,"message_id":{}}})",
                                    second % 2, 1'798'848'000 + second, second);
    JournalEntry entry{.batch = read_upload(reader, record, now.wall, {}, record)};
    require(agent.append(entry, now), "an upload is stored");
    agent.settle();
    if (second == 70) agent.begin_checkpoint();
  }
}

// A checkpoint, a journal after it, and results that wait for the collector.
Files intact_files() {
  spdlog::set_level(spdlog::level::off);
  FakeFolder folder;
  FakeCollector collector;
  collector.mood = FakeCollector::Mood::down;
  run_agent(folder, collector, {0, 1, 70, 71, 2, 3});
  Files files;
  for (const auto& [name, size] : folder.list("")) files[name] = folder.contents(name);
  return files;
}

void injure(Files& files, std::string_view& input) {
  const auto file = std::next(files.begin(), take_byte(input) % std::ssize(files));
  std::string& bytes = file->second;
  const std::size_t high = take_byte(input);
  const std::size_t offset = (high * 256 + take_byte(input)) % (bytes.size() + 1);
  const std::uint8_t how = take_byte(input);
  const std::string_view patch = input.substr(0, how / 4);
  input.remove_prefix(patch.size());
  if (how == 0 && files.size() > 1) {
    files.erase(file);
  } else if (how % 4 == 0) {
    bytes.resize(offset);
  } else if (how % 4 == 1) {
    bytes.insert(offset, patch);
  } else if (how % 4 == 2) {
    bytes += bytes.substr(offset, 1024);
  } else {
    bytes.replace(offset, patch.size(), patch);
  }
}

}  // namespace

void fuzz(std::string_view input) {
  static const Files intact = intact_files();
  Files files = intact;
  while (!input.empty()) injure(files, input);

  FakeFolder folder;
  for (const auto& [name, bytes] : files) {
    folder.create(name, Caching::usual);
    folder.overwrite(name, bytes);
  }
  FakeCollector collector;
  run_agent(folder, collector, {4, 200});
  for (const std::string& line : collector.received) {
    require(line.starts_with(R"({"type":")") && line.ends_with("}\n"), "only whole results go out");
  }
}

}  // namespace tidemark::test
