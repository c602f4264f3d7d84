#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "pipeline/query/query.hpp"

// An exact count of raw records, and its comparison with streamed results. It shares the reader and
// the choice of readings with the engine, and none of its windows or arithmetic, so that a mistake
// there cannot hide here as well.
namespace tidemark::reconcile {

// What results give as null.
inline constexpr double none = std::numeric_limits<double>::quiet_NaN();

// The device, the series and the tags, as packed fields.
using Key = std::string;

// A window's epoch milliseconds in [start, end). A count window spans just its index, and forwarded
// records their millisecond.
struct Span {
  std::int64_t start = 0;
  std::int64_t end = 0;

  auto operator<=>(const Span&) const = default;
};

struct Metric {
  enum class Kind : std::uint8_t {
    count,
    sum,
    min,
    max,
    mean,
    stddev,
    first,
    last,
    quantile,
    distinct
  };

  Kind kind = Kind::count;
  std::string column;
  double share = 0;       // Of a quantile.
  std::size_t field = 0;  // Of a distinct count, among `distinct_fields`.
};

struct CheckedQuery : Query {
  explicit CheckedQuery(const Query& query);

  std::vector<Metric> metrics;
  std::vector<std::string> distinct_fields;
};

// The place of a quantile among `count` sorted values, counted from 1.
std::uint64_t rank_of(double share, std::uint64_t count);

}  // namespace tidemark::reconcile
