#pragma once

#include <string>
#include <variant>

#include "pipeline/sketch/hyper_log_log.hpp"
#include "pipeline/sketch/sorted_words.hpp"

namespace tidemark {

// Counts distinct values by their hashes. The state depends only on which hashes it was given.
class DistinctSketch {
 public:
  static constexpr std::size_t most_exact = 8192;

  void add(std::uint64_t hash);
  void merge(const DistinctSketch& other);

  // A whole number.
  [[nodiscard]] double count() const;

  [[nodiscard]] std::size_t size_bytes() const;
  void save(ByteWriter& writer) const;
  void load(ByteReader& reader);
  [[nodiscard]] std::string export_json() const;

 private:
  HyperLogLog& estimator();

  std::variant<SortedWords, HyperLogLog> state_;
};

}  // namespace tidemark
