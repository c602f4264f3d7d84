#include "pipeline/query/aggregate.hpp"

#include <array>

namespace tidemark {
namespace {

constexpr double no_result = std::numeric_limits<double>::quiet_NaN();

constexpr std::array aggregates{
    Aggregate{"count", [](const Totals& of) { return static_cast<double>(of.readings); }},
    Aggregate{"sum", [](const Totals& of) { return of.values > 0 ? of.sum : no_result; }},
    Aggregate{"min", [](const Totals& of) { return of.min; }},
    Aggregate{"max", [](const Totals& of) { return of.max; }},
    Aggregate{"mean",
              [](const Totals& of) { return of.values > 0 ? of.sum / of.values : no_result; }},
};

}  // namespace

std::span<const Aggregate> all_aggregates() { return aggregates; }

const Aggregate* find_aggregate(std::string_view name) {
  const auto* found = std::ranges::find(aggregates, name, &Aggregate::name);
  return found == aggregates.end() ? nullptr : found;
}

}  // namespace tidemark
