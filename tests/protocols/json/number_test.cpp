#include "protocols/json/number.hpp"

#include <gtest/gtest.h>

#include <regex>

#include "protocols/json/json_writer.hpp"
#include "protocols/json/timestamp.hpp"
#include "tests/support/lines.hpp"
#include "tests/support/random.hpp"

namespace tidemark::test {
namespace {

TEST(Decimal, AgreesWithTheGrammarAndWithStrtod) {
  const std::regex grammar(R"(-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)");
  Random random(1);
  int numbers = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::string text;
    for (auto left = random.below(random.pick({6, 14, 30})); left > 0; --left) {
      text += random.one_in(8) ? random.pick({'-', '.', '.', 'e', 'E', '+', '0', ':'})
                               : static_cast<char>('0' + random.below(10));
    }
    Decimal number;
    ASSERT_EQ(number.scan(Padded(text).text()), std::regex_match(text, grammar)) << text;
    if (!std::regex_match(text, grammar)) continue;
    ++numbers;
    ASSERT_EQ(number.to_double(text), std::strtod(text.c_str(), nullptr)) << text;
  }
  EXPECT_GT(numbers, 10'000);
}

std::optional<std::int64_t> time_of(const std::string& text, TimeUnit unit = TimeUnit::automatic) {
  const Padded padded(text);
  const Scalar value{.text = padded.text(), .type = Scalar::Type::text};
  const ParsedTime parsed = parse_time(value, {.time_unit = unit}, {});
  return parsed.problem == nullptr ? std::optional(epoch_ms(parsed.time)) : std::nullopt;
}

TEST(Timestamp, EverySpellingIsFlooredToTheSameMillisecond) {
  for (const char* text :
       {"1798848000.123", "1798848000.12399999999999999999999", "1798848000123", "1798848000123.9",
        "1.798848000123e12", "1798848000123999", "1798848000123999999", "2027-01-02T00:00:00.123Z",
        "2027-01-02 01:00:00.1239+0100", "2027-01-01t18:30:00.123-05:30"}) {
    EXPECT_EQ(time_of(text), 1'798'848'000'123) << text;
  }
}

TEST(Timestamp, TheUnitFollowsTheSize) {
  EXPECT_EQ(time_of("99999999999"), 99'999'999'999'000);
  EXPECT_EQ(time_of("100000000000"), 100'000'000'000);
  EXPECT_EQ(time_of("100000000000000"), 100'000'000'000);
  EXPECT_EQ(time_of("100000000000000000"), 100'000'000'000);
  EXPECT_EQ(time_of("-0.0001"), -1);
  EXPECT_EQ(time_of("1500", TimeUnit::microseconds), 1);
}

TEST(Timestamp, AnythingElseIsRefused) {
  for (const char* text : {"", "2027-01-02", "2027-01-02T00:00Z", "2027-02-30T00:00:00Z",
                           "2027-01-02T24:00:00Z", "2027-01-02T00:00:00", "2027-01-02T00:00:00.Z",
                           "2027-01-02T00:00:00Z ", "1e30", "02/01/2027"}) {
    EXPECT_EQ(time_of(text), std::nullopt) << text;
  }
}

TEST(JsonWriter, NumbersAreTheShortestThatReadBack) {
  Random random(2);
  for (int round = 0; round < 50'000; ++round) {
    const double value =
        static_cast<double>(
            random.between(-1, 1) *
            random.between(1, random.pick<std::int64_t>({999, 1'000'000'000'000'000}))) /
        random.pick({1.0, 10.0, 1000.0, 1e4, 3.0});
    ASSERT_EQ(JsonWriter().number(value).str(), fmt::to_string(value));
  }
  EXPECT_EQ(JsonWriter().number(HUGE_VAL).str(), "null");
}

TEST(JsonWriter, TextStaysText) {
  EXPECT_EQ(JsonWriter().text("a\"\\\n\x01é").str(), R"("a\"\\\u000a\u0001é")");
}

}  // namespace
}  // namespace tidemark::test
