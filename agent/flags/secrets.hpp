#pragma once

#include <string_view>

// What could be secret in a flag's value: a header's value, and all that follows a URL's host.
namespace tidemark {

// Stands for a secret in what --check prints. A file that still holds it is refused.
inline constexpr std::string_view hidden_mark = "<hidden>";

inline bool takes_header(std::string_view flag) { return flag.ends_with("-header"); }

// How many bytes at the start of `value` may be shown.
inline std::size_t public_size(std::string_view value, bool is_header) {
  std::size_t last_shown = std::string_view::npos;
  if (is_header) {
    last_shown = value.find(':');
  } else if (const auto scheme_end = value.find("://"); scheme_end != std::string_view::npos) {
    last_shown = value.find_first_of("/?", scheme_end + 3);
  }
  return last_shown == std::string_view::npos ? value.size() : last_shown + 1;
}

}  // namespace tidemark
