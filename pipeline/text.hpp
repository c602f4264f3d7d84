#pragma once

#include <cstdint>
#include <string>

#include "pipeline/time.hpp"

// Times, durations and sizes as messages show them.
namespace tidemark {

std::string describe(Time time);
std::string describe(Duration duration);
std::string describe_bytes(std::uint64_t bytes);

// With spaces for control characters, so that others' text stays one line of a log or terminal.
std::string printable(std::string text);

}  // namespace tidemark
