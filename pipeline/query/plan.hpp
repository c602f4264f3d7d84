#pragma once

#include <array>
#include <optional>

#include "pipeline/expression/expression.hpp"
#include "pipeline/query/aggregate.hpp"
#include "pipeline/query/alert_rule.hpp"
#include "pipeline/query/query.hpp"

namespace tidemark {

// Names that stand for no field of a record: the first anywhere, and the others in --where.
inline constexpr std::string_view device_name = "device";
inline constexpr std::array<std::string_view, 3> reading_names{"name", "value", "ts"};
// Of the one reading that --per-record makes of a record.
inline constexpr std::string_view record_name = "event";

// The texts of a query, parsed.
struct Plan {
  // Throws std::invalid_argument, naming the flag.
  explicit Plan(const Query& query);

  std::vector<std::string> tags;  // Sorted, as they stand in keys.
  Aggregates aggregates;
  std::optional<Expression> where;
  std::optional<AlertRule> alert;
};

inline void check_query(const Query& query) { const Plan plan(query); }

}  // namespace tidemark
