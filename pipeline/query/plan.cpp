#include "pipeline/query/plan.hpp"

namespace tidemark {
namespace {

auto parse_flag(const std::string& flag, const auto& parse) {
  try {
    return parse();
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(flag + ": " + error.what());
  }
}

}  // namespace

Plan::Plan(const Query& query)
    : tags(query.tags),
      aggregates(parse_flag("--aggregate", [&] { return Aggregates(query.aggregates); })) {
  std::ranges::sort(tags);
  if (!query.where.empty()) where = parse_flag("--where", [&] { return Expression(query.where); });
  if (!query.alert.empty()) {
    alert = parse_flag("--alert", [&] { return AlertRule(query, tags, aggregates); });
  }
}

}  // namespace tidemark
