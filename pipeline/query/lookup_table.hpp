#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <string>
#include <vector>

#include "pipeline/bytes.hpp"
#include "pipeline/hash.hpp"

namespace tidemark {

// --lookup: further fields for each device. It never changes once built, so shards share it.
class LookupTable {
 public:
  explicit LookupTable(std::vector<std::string> columns) : columns_(std::move(columns)) {}

  // The cells are UTF-8, one for each column; an empty one is absent. False for a known device.
  bool add(std::string_view device, const std::vector<std::string>& cells);

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  // The cells as packed fields; empty for an unknown device.
  [[nodiscard]] std::string_view row(HashedText device) const;
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] std::uint64_t size_bytes() const { return bytes_; }

  [[nodiscard]] std::string save() const;
  // Null for no bytes.
  static std::shared_ptr<const LookupTable> load(std::string_view bytes);

  bool operator==(const LookupTable&) const = default;

 private:
  bool add_row(std::string_view device, std::string_view row);

  std::vector<std::string> columns_;
  boost::unordered_flat_map<std::string, std::string, TextHash, TextEqual> rows_;
  std::uint64_t bytes_ = 0;
};

}  // namespace tidemark
