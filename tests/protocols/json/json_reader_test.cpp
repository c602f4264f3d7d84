#include "protocols/json/json_reader.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <simdjson.h>

#include "tests/support/lines.hpp"
#include "tests/support/random.hpp"

namespace tidemark::test {
namespace {

const ReadOptions options{.default_device = "d", .time_limits = {forever, forever}};

// Such as "a=1 b invalid".
std::string summarize(const Batch& batch) {
  std::vector<std::string> words;
  for (const Event& event : batch.events) {
    if (event.kind == Event::Kind::invalid) words.emplace_back("invalid");
    if (event.kind == Event::Kind::valueless) words.emplace_back(batch.text(event.name));
    if (event.kind == Event::Kind::reading)
      words.push_back(fmt::format("{}={}", batch.text(event.name), event.value));
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string as_request(std::string_view text) {
  static JsonReader reader(options);
  return summarize(read_upload(reader, text, {}));
}

std::string as_stream(std::string_view text, std::size_t read_bytes) {
  static JsonReader reader(options);
  BatchBuilder builder;
  StreamState state;
  std::string pending;
  for (bool is_last = false; !is_last; text.remove_prefix(std::min(read_bytes, text.size()))) {
    is_last = text.empty();
    pending += text.substr(0, read_bytes);
    do {
      pending.erase(0, reader.read_stream(Padded(pending).text(), is_last, state,
                                          {.kind = Origin::Kind::stream}, builder));
    } while (state.has_more);
  }
  return summarize(builder.take());
}

void expect_readings(std::string_view text, std::string_view readings) {
  EXPECT_EQ(as_request(text), readings) << text;
  for (const std::size_t read_bytes : {1, 7, 1000})
    EXPECT_EQ(as_stream(text, read_bytes), readings) << text;
}

TEST(JsonReader, ReadsEveryLayout) {
  expect_readings("{\"a\":1}\r\n\r\n{\"b\":2}", "a=1 b=2");
  expect_readings("\xEF\xBB\xBF{\"a\":1}{\"b\":2} [{\"c\":3}]", "a=1 b=2 c=3");
  expect_readings("{\n\"a\":\n{\n\"b\":[\n[1],\n[2]\n]\n}\n}\n", "a.b.0.0=1 a.b.1.0=2");
  expect_readings(R"({"events":[{"value":1},7],"name":"t"})", "t=1 invalid");
  expect_readings(R"({"data":[{"a":1}],"events":[{"b":2}]})", "b=2");
  expect_readings(R"({"data":[1,2]})", "data.0=1 data.1=2");
  expect_readings(R"({"\u0061":"\u0031","b":"ON","c":"12e4567"})", "a=1 b=1");
}

TEST(JsonReader, ALineCutAnywhereCostsOnlyItself) {
  const std::string line =
      R"({"x":"a\"b","y":{"z":[1,{"w":true}],"v":-1.5e3},"events":[{"u":1},{"u":2}]})";
  for (std::size_t size = 1; size < line.size(); ++size) {
    expect_readings("{\"a\":1}\n" + line.substr(0, size) + "\n{\"b\":2}\n{\"c\":3}\n",
                    "a=1 invalid b=2 c=3");
    expect_readings(line.substr(0, size) + "\n{\"b\":2}\n", "invalid b=2");
  }
}

TEST(JsonReader, ASyntaxErrorCostsItsWholeValue) {
  for (const char* broken : {"[\n{\"a\":1},\n{\"a\":tru},\n{\"a\":3}\n]",
                             "[\n{\"a\":1},\n{\"a\":2}\n{\"a\":3},\n{\"a\":4}\n]",
                             "[\n{\"a\":\"x},\n{\"a\":2},\n{\"a\":3}\n]",
                             "{\n  \"a\": 1\n  \"b\": {\n    \"c\": 2\n  }\n}",
                             "{\n  \"a\": 1},\n  \"b\": [\n    {\"c\": 2}\n  ]\n}",
                             "[\n{\"a\":1}\n{\"a\":2},\n{\"a\":3}\n]",
                             "[\n{\"a\":1},\n{\"a\":2}\n{\"a\":3}\n]", "[\n{\"a\":1},\n{\"a\"",
                             R"({"a":1},"b":2})", R"({"events":[{"a":1}],"data":[{"b":1.2.3}]})"}) {
    expect_readings(std::string(broken) + "\n{\"y\":8}\n{\"z\":9}\n", "invalid y=8 z=9");
  }
}

TEST(JsonReader, ARecordThatIsValidJsonCostsOnlyItselfInAnArray) {
  expect_readings(R"([{"a":1e999},{"b":"\ud83d"},{"c":123456789012345678901234567890}])",
                  "invalid invalid c=1.2345678901234568e+29");
}

// simdjson's DOM parser is the judge of what is JSON.
TEST(JsonReader, AcceptsAMutatedValueExactlyWhenItIsJson) {
  const std::string original =
      R"({"x":[true,null,{"k":"v\n"},[]],"events":[{"a":-1.5,"n":{"m":[0,"2"]}},{"b":false}],"data":[{"q":"s"}],"y":{"z":10}})";
  constexpr std::string_view alphabet = "{}[]\":,\\ 01.-eunt\xC3\x01";
  simdjson::dom::parser strict;
  JsonReader reader(options);
  Random random(3);
  int valid = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::string text = original;
    for (auto left = 1 + random.below(3); left > 0; --left) {
      text.replace(1 + random.below(text.size() - 1), random.below(random.pick({2, 2, 12})),
                   random.below(2), alphabet[random.below(alphabet.size())]);
    }
    const Batch batch = read_upload(reader, text, {});
    const bool is_broken = std::ranges::any_of(batch.events, [&](const Event& event) {
      const auto message = event.kind == Event::Kind::invalid ? batch.text(event.name) : "";
      return message.starts_with("broken JSON") || message.starts_with("the text is not") ||
             message.starts_with("this is");
    });
    const bool is_json = strict.parse(text).error() == simdjson::SUCCESS;
    valid += is_json ? 1 : 0;
    // A closing bracket followed by an opening one makes two values, which is allowed here.
    const bool may_be_two =
        text.find("}{") != std::string::npos || text.find("}[") != std::string::npos;
    if (is_json || !may_be_two) {
      ASSERT_EQ(is_broken, !is_json) << text;
    }
  }
  EXPECT_GT(valid, 2'000);
}

TEST(JsonReader, AnySplitOfAnyTextGivesTheSameRecords) {
  Random random(4);
  for (int round = 0; round < 50'000; ++round) {
    std::string text;
    for (auto left = random.below(25); left > 0; --left) {
      text += random.pick<std::string>({"{\"a\":1}", "{\"a\":1}\n", "\n", "\n", "\n  ", "{", "}",
                                        "[", "]", ",", "\"", "\"k\":", ":", "{}", "\"events\":[",
                                        "2", "\xC3"});
    }
    const std::string whole = as_request(text);
    ASSERT_EQ(as_stream(text, 1), whole) << text;
    ASSERT_EQ(as_stream(text, 11), whole) << text;
  }
}

TEST(JsonReader, ValuesMayStraddleTheWindowsThatAreIndexedAtOnce) {
  std::string lines;
  std::string expected;
  for (int index = 0; index < 20'000; ++index) {
    const bool is_broken = index % 997 == 0;
    lines += fmt::format("{{\"é{}\":{}{}\n", index % 7, index, is_broken ? ",\"" : "}");
    expected += is_broken ? "invalid " : fmt::format("é{}={} ", index % 7, index);
  }
  expected.pop_back();
  EXPECT_EQ(as_request(lines), expected);
  EXPECT_EQ(as_stream(lines, 100'000), expected);
}

}  // namespace
}  // namespace tidemark::test
