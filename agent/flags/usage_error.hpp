#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace tidemark {

// Wrong flags or configuration: exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// "; did you mean X?" if one of `known` is close to `wrong`, and else nothing.
std::string suggest(std::string_view wrong, const std::vector<std::string>& known);

}  // namespace tidemark
