#include "agent/live/process_list.hpp"

#include <algorithm>
#include <string_view>

namespace tidemark {

void hide_secrets(std::span<char*> arguments) {
  bool follows_header_flag = false;
  for (char* const argument : arguments) {
    const std::string_view text = argument;
    const bool is_header_flag =
        text.starts_with("--") && text.substr(0, text.find('=')).ends_with("-header");
    std::size_t last_shown = std::string_view::npos;
    if (follows_header_flag || is_header_flag) {
      last_shown = text.find(':');
    } else if (const auto scheme_end = text.find("://"); scheme_end != std::string_view::npos) {
      last_shown = text.find_first_of("/?", scheme_end + 3);
    }
    follows_header_flag = is_header_flag && text.find('=') == std::string_view::npos;
    if (last_shown < text.size()) std::fill(argument + last_shown + 1, argument + text.size(), '*');
  }
}

}  // namespace tidemark
