#pragma once

#include "pipeline/expression/expression.hpp"
#include "pipeline/query/aggregate.hpp"
#include "pipeline/query/query.hpp"
#include "pipeline/query/window_id.hpp"

namespace tidemark {

// All that --alert can see.
struct AlertFacts {
  WindowId window;
  std::span<const double> results;   // One for each of the aggregates' columns.
  std::span<const double> previous;  // Likewise; none if the window before had no readings.
  double completeness = 0;           // NaN unless it is a fleet query.
};

// An --alert expression, with its names tied to the facts.
class AlertRule {
 public:
  // Throws std::invalid_argument.
  AlertRule(const Query& query, const std::vector<std::string>& tags, const Aggregates& aggregates);

  [[nodiscard]] bool holds(const AlertFacts& facts) const { return test(facts, false); }
  // For a window that is still filling: whether it holds however the results grow.
  [[nodiscard]] bool will_hold(const AlertFacts& facts) const { return test(facts, true); }

 private:
  enum class Source : std::uint8_t {
    result,
    previous,
    tag,
    device,
    name,
    start,
    end,
    completeness
  };
  struct Input {
    Source source;
    std::size_t index = 0;
    bool may_grow = false;
  };

  [[nodiscard]] bool test(const AlertFacts& facts, bool is_filling) const;
  static Value read(const Input& input, const AlertFacts& facts);

  Expression expression_;
  std::vector<Input> inputs_;  // One for each of its names.
};

}  // namespace tidemark
