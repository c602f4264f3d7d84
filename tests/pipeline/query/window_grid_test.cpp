#include "pipeline/query/window_grid.hpp"

#include <gtest/gtest.h>

#include "pipeline/text.hpp"

namespace tidemark {
namespace {

using std::chrono::sys_days;
using std::chrono::year;

std::string window_of(Time time, const Query& query) {
  const auto [start, end] = WindowGrid(query).window_after(time);
  return describe(start) + " " + describe(end);
}

TEST(WindowGrid, GoesOnBefore1970) {
  EXPECT_EQ(window_of(Time{-1ms}, {}), "1969-12-31T23:59:00Z 1970-01-01T00:00:00Z");
  EXPECT_EQ(window_of(Time{-1min}, {}), "1969-12-31T23:59:00Z 1970-01-01T00:00:00Z");
}

TEST(WindowGrid, LocalDaysFollowDaylightSaving) {
  EXPECT_EQ(
      window_of(sys_days{year{2026} / 10 / 25} + 12h, {.window = 24h, .timezone = "Europe/Berlin"}),
      "2026-10-24T22:00:00Z 2026-10-25T23:00:00Z");
  // That day had no midnight.
  EXPECT_EQ(window_of(sys_days{year{2018} / 11 / 4} + 12h,
                      {.window = 24h, .timezone = "America/Sao_Paulo"}),
            "2018-11-04T03:00:00Z 2018-11-05T02:00:00Z");
}

}  // namespace
}  // namespace tidemark
