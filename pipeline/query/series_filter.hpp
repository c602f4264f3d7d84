#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <vector>

#include "pipeline/hash.hpp"

namespace tidemark {

// --fields: keeps the series that match a glob, if any is given, and match no `!glob`.
class SeriesFilter {
 public:
  explicit SeriesFilter(const std::vector<std::string>& globs);

  bool keeps(std::string_view name) { return (kept_.empty() && dropped_.empty()) || look_up(name); }

 private:
  bool look_up(std::string_view name);

  std::vector<std::string> kept_;
  std::vector<std::string> dropped_;
  boost::unordered_flat_map<std::string, bool, TextHash, TextEqual> decided_;
};

}  // namespace tidemark
