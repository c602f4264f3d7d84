#include "pipeline/expression/expression.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "pipeline/number_in.hpp"
#include "tests/support/random.hpp"

namespace tidemark {
namespace {

using testing::HasSubstr;
using Values = std::map<std::string, Value>;
using Texts = std::initializer_list<const char*>;

Value field(std::string_view text) { return {text, number_in(text).value_or(NAN)}; }
Value number(double value) { return {.number = value}; }
Value at_least(double value) { return {.number = value, .may_grow = true}; }

bool holds(const std::string& text, Values given) {
  const Expression expression(text);
  std::vector<Value> values;
  for (const std::string& name : expression.names()) values.push_back(given[name]);
  return expression.holds(values);
}

// An expression that is neither true nor false does not hold, nor does its opposite.
void expect(const Values& given, Texts are_true, Texts are_false, Texts are_neither = {}) {
  const auto verdict = [&](const std::string& text) {
    return std::pair(holds(text, given), holds("not (" + text + ")", given));
  };
  for (const char* text : are_true) EXPECT_EQ(verdict(text), std::pair(true, false)) << text;
  for (const char* text : are_false) EXPECT_EQ(verdict(text), std::pair(false, true)) << text;
  for (const char* text : are_neither) EXPECT_EQ(verdict(text), std::pair(false, false)) << text;
}

std::string error_of(const std::string& text) {
  try {
    return Expression(text).names().empty() ? "no error, no names" : "no error";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Expression, ComparesAndCalculates) {
  expect({{"x", number(6)}},
         {"x = 6",
          "x == 6.0",
          "x != 5",
          "x <> 5",
          "x <= 6",
          "x >= 6",
          "1 + 2 * x = 13",
          "x - 2 - 1 = 3",
          "x/4 = 1.5",
          "x % 4 = 2",
          "-x = 0-6",
          "abs(1 - x) = 5",
          "x > .5e+1",
          "x between 6 and 7 and true",
          "x in (1, 2 * 3)",
          "x NOT IN [1, 2]",
          "x",
          "x = '6'",
          "x > 1 or x > 2 and x > 9",
          "x > 1 && !(x > 9) || false",
          "(x > 1) + (x > 2) = 2"},
         {"x < 6", "x > 6", "not x = 6", "x - 6", "x not between 1 and 6", "x = 'six'"},
         {"x / 0 > 1", "x % 0 = 0", "1e308 * x > 0"});
}

TEST(Expression, TreatsMissingValuesAsSqlDoes) {
  expect({{"empty", field("")}},
         {"x is missing", "x IS NULL", "x = null", "empty is not missing", "empty != null",
          "x > 1 or true", "1 / 0 is missing", "1 in (x, 1)", "(x > 1) is missing"},
         {"x is not missing", "x > 1 and false"},
         {"x", "x = x", "x != 1", "x + 1 > 0", "x in (1)", "1 in (x, 2)", "x like '*'",
          "x > 1 and true", "x > 1 or false"});
}

TEST(Expression, ComparesTextAsTextAndNumbersAsNumbers) {
  expect({{"n", field("10.0")}, {"t", field("n/a")}, {"q", field("it's")}, {"on", {"true", 1}}},
         {"n = 10", "n > 9", "n < '9'", "t = \"n/a\"", "t != 5", "t > q", "q = 'it''s'",
          "q = \"it's\"", "on", "on = true", "on = 1", "on = 'true'"},
         {"n = '10'", "t = 'N/A'", "t = 5"}, {"t > 50000", "t < n", "t + 1 > 0", "t"});
}

TEST(Expression, KeepsLongIdsApart) {
  expect({{"id", field("8121069193333309404")}, {"low", field("-8121069193333309404")}},
         {"id = 8121069193333309404", "id > 8121069193333309389", "low < -8121069193333309389",
          "low = -8121069193333309404"},
         {"id = 8121069193333309389", "id in (8121069193333309405)"});
}

TEST(Expression, MatchesText) {
  expect({{"path", field("/größe/50%")}, {"status", number(500000)}},
         {"path like '/*/*'", "path like '/gr??e%'", R"(path like '*0\%')", "path ilike '/GR*'",
          "path contains 'öß'", "path contains ''", "path startswith '/g'", "path endswith '%'",
          "path not like 'g*'", "status like '5?0000'", "path contains 50"},
         {"path like ''", "path like '/GR*'", R"(path like '*5\%')", "path like '/gr_*'",
          "path like '*/50%?x'", "path not contains '/'"});
}

TEST(Expression, MatchesManyStarsWithoutExponentialTime) {
  const std::string text(10'000, 'a');
  EXPECT_FALSE(holds("x like '" + repeated("*a", 100) + "b'", {{"x", field(text)}}));
}

TEST(Expression, ListsEachNameOnceWithItsColumn) {
  const Expression expression(
      "größe > previous.p99.9 + `a-b c` * größe + power.phase.0 + distinct(user) + `and`");
  EXPECT_THAT(expression.names(), testing::ElementsAre("größe", "previous.p99.9", "a-b c",
                                                       "power.phase.0", "distinct_user", "and"));
  EXPECT_STREQ(expression.error_at(expression.column_of(1), "unknown").what(),
               R"(column 9, at "previous.p99.9 + `a-b c`...": unknown)");
}

TEST(Expression, HoldsEarlyOnlyIfGrowthCannotUndoIt) {
  expect({{"count", at_least(40)}, {"previous.count", number(10)}, {"mean", at_least(NAN)}},
         {"count > 3 * previous.count", "count / previous.count >= 4", "count != 39",
          "count is not missing", "mean > 1 or count > 1", "0 * count = 0", "100 / count < 3"},
         {"count < previous.count / 2", "count < 40", "count = 0"},
         {"count < 50", "count > 40", "count = 40", "count % 2 = 0", "mean > 1", "mean is missing",
          "count - count = 0", "1 / (count - 50) < 0", "count like '4*'"});
}

std::string random_number(test::Random& random, int depth) {
  if (depth == 0 || random.one_in(3)) return random.pick({"a", "b", "absent", "0", "2", "-3"});
  const std::string left = random_number(random, depth - 1);
  const std::string sign = random.pick({"+", "-", "*", "/", "%", "<", "=", ">=", "and", "or"});
  const std::string inner = left + " " + sign + " " + random_number(random, depth - 1);
  const std::string ending = random.one_in(8) ? ") is missing)" : "))";
  return random.pick({"((", "((", "abs((", "(not ("}) + inner + ending;
}

TEST(Expression, WhatHoldsEarlyHoldsAfterAnyGrowth) {
  test::Random random(1);
  int held = 0;
  for (int round = 0; round < 3000; ++round) {
    const std::string text = random_number(random, 3);
    const double a = random.pick({-2, 0, 1, 3});
    const double b = random.pick({-2, 0, 1, 3});
    if (!holds(text, {{"a", at_least(a)}, {"b", at_least(b)}})) continue;
    ++held;
    for (int growth = 0; growth < 5; ++growth) {
      const Values grown{{"a", number(a + random.pick({0, 1, 2, 1000}))},
                         {"b", number(b + random.pick({0, 1, 2, 1000}))}};
      ASSERT_TRUE(holds(text, grown)) << text << " from " << a << " and " << b;
    }
  }
  EXPECT_GT(held, 300);
}

TEST(Expression, GrowthUndoesWhatHeldEarlyIfItOverflows) {
  const std::string text = "sum * (count - 3) <= 0";
  EXPECT_TRUE(holds(text, {{"sum", number(-1.7e308)}, {"count", at_least(3)}}));
  EXPECT_FALSE(holds(text, {{"sum", number(-1.7e308)}, {"count", number(5)}}));
}

TEST(Expression, PointsAtTheColumnOfAMistake) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "column 1, at the end: expected a name"},
           {"value >", "column 8, at the end: expected a name"},
           {"value => 5", R"(column 8, at "> 5": expected a name)"},
           {"(a > 1", "column 7, at the end: expected ')'"},
           {"1 < a < 5", R"(column 7, at "< 5": expected an operator)"},
           {"a and or b", R"(column 7, at "or b": expected a name)"},
           {"a = 'x\ny", R"(column 5, at "'x y": expected a closing ')"},
           {"a = “x”", R"(column 5, at "“x”": expected a plain ASCII quote)"},
           {"a > 5m", R"(column 5, at "5m": expected a number)"},
           {"a > 1e999", "expected a number"},
           {"a in ()", "column 7"},
           {"a like b", "expected a pattern in quotes"},
           {"a is 5", "expected 'missing'"},
           {"a not 5", "expected 'in'"},
           {"sqrt(a)", R"(column 1, at "sqrt(a))"},
           {"a ; b", "column 3"}}) {
    EXPECT_THAT(error_of(text), HasSubstr(message));
  }
}

TEST(Expression, TakesLongListsAndRefusesWhatIsBeyondItsLimits) {
  EXPECT_TRUE(holds(repeated("x = 0 or ", 5000) + "x = 1", {{"x", number(1)}}));
  EXPECT_TRUE(holds("1 in (" + repeated("0,", 30'000) + "1)", {}));
  EXPECT_TRUE(holds(repeated("(", 32) + "1" + repeated(")", 32), {}));
  for (const char* opening : {"(", "not ", "-", "abs("}) {
    EXPECT_THAT(error_of(repeated(opening, 10'000)), HasSubstr("at most 32 levels"));
  }
  EXPECT_THAT(error_of(repeated("1+", 10'000) + "1"), HasSubstr("at most 256 terms"));
  EXPECT_THAT(error_of(repeated("x", 70'000)), HasSubstr("at most 65536 bytes"));
}

}  // namespace
}  // namespace tidemark
