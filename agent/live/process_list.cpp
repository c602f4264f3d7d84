#include "agent/live/process_list.hpp"

#include <algorithm>
#include <string_view>

#include "agent/flags/secrets.hpp"

namespace tidemark {

void hide_secrets(std::span<char*> arguments) {
  bool follows_header_flag = false;
  for (char* const argument : arguments) {
    const std::string_view text = argument;
    const bool is_header_flag =
        text.starts_with("--") && takes_header(text.substr(0, text.find('=')));
    const std::size_t shown = public_size(text, follows_header_flag || is_header_flag);
    follows_header_flag = is_header_flag && text.find('=') == std::string_view::npos;
    std::fill(argument + shown, argument + text.size(), '*');
  }
}

}  // namespace tidemark
