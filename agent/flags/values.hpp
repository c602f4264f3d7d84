#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pipeline/time.hpp"

// Each throws std::invalid_argument, with a message that shows the value.
namespace tidemark {

Duration parse_duration(const std::string& text, Duration least = 0ms);
Duration parse_signed_duration(const std::string& text);
// `off` is `forever`.
Duration parse_duration_or_off(const std::string& text);
std::uint64_t parse_size(const std::string& text, std::uint64_t least, std::uint64_t most);
std::uint64_t parse_count(const std::string& text, std::uint64_t least, std::uint64_t most);
// `10%` is 0.1.
double parse_share(const std::string& text);
std::vector<std::string> parse_list(const std::string& text, std::string_view separators = ",");
// The position of `text` among the choices.
std::size_t parse_choice(const std::string& text, const std::vector<std::string>& choices);
bool parse_switch(const std::string& text);
// For a name that goes into results.
std::string parse_name(const std::string& text);

}  // namespace tidemark
