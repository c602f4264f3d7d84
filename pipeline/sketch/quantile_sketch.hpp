#pragma once

#include <string>

#include "pipeline/sketch/sorted_words.hpp"

namespace tidemark {

// A DDSketch (Masson, Rim and Lee, 2019) whose buckets are linear within each power of two: it
// counts values rounded to seven significant bits, which moves none by more than 0.79%. Buckets are
// never collapsed, so the state does not depend on the order of adds and merges.
class QuantileSketch {
 public:
  // The value must be finite.
  void add(double value);
  void merge(const QuantileSketch& other);

  // The element at ceil(q * n), counted from 1. NaN if there is none.
  [[nodiscard]] double quantile(double q) const;

  [[nodiscard]] std::size_t size_bytes() const { return buckets_.size_bytes(); }
  void save(ByteWriter& writer) const { buckets_.save(writer); }
  void load(ByteReader& reader);
  [[nodiscard]] std::string export_json() const;

 private:
  SortedWords buckets_;
};

}  // namespace tidemark
