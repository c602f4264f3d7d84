#pragma once

#include <string>
#include <vector>

#include "pipeline/query/totals.hpp"

namespace tidemark {

// What one query computes from the totals of a window.
class Aggregates {
 public:
  // Takes the items of --aggregate. Throws std::invalid_argument for an unknown or repeated one.
  explicit Aggregates(const std::vector<std::string>& names);

  // As results name them, such as `p99.9` and `distinct_user`.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] const std::vector<std::string>& distinct_fields() const { return distinct_fields_; }
  [[nodiscard]] Depth depth() const { return depth_; }

  // Not finite when there is none: the window has no values, or they overflowed.
  [[nodiscard]] double result(std::size_t column, const Totals& totals) const {
    return formulas_[column].result(totals, formulas_[column].parameter);
  }
  [[nodiscard]] std::vector<double> results(const Totals& totals) const;
  // Whether further readings could make the result larger.
  [[nodiscard]] bool may_grow(std::size_t column) const { return columns_[column] != "min"; }

  struct Formula {
    double (*result)(const Totals&, double parameter);
    Depth depth = Depth::basic;
    double parameter = 0;
  };

 private:
  void add(std::string column, Formula formula);

  std::vector<std::string> columns_;
  std::vector<Formula> formulas_;
  std::vector<std::string> distinct_fields_;
  Depth depth_ = Depth::basic;
};

}  // namespace tidemark
