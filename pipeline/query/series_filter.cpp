#include "pipeline/query/series_filter.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace tidemark {

SeriesFilter::SeriesFilter(const std::vector<std::string>& globs) {
  for (const std::string& glob : globs) {
    if (glob.starts_with('!')) {
      dropped_.push_back(glob.substr(1));
    } else {
      kept_.push_back(glob);
    }
  }
}

bool SeriesFilter::look_up(std::string_view name) {
  constexpr std::size_t most_remembered = 4096;
  if (const auto found = decided_.find(name); found != decided_.end()) return found->second;
  if (decided_.size() >= most_remembered) decided_.clear();
  const std::string owned(name);
  const auto matches = [&](const std::string& glob) {
    return ::fnmatch(glob.c_str(), owned.c_str(), 0) == 0;
  };
  return decided_[owned] = (kept_.empty() || std::ranges::any_of(kept_, matches)) &&
                           std::ranges::none_of(dropped_, matches);
}

}  // namespace tidemark
