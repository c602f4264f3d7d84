#pragma once

#include <cstdint>
#include <string_view>

namespace tidemark::test {

// Each fuzzer defines it. A crash, a sanitizer's report or an exception is a finding.
void fuzz(std::string_view input);

// Ends the process unless the condition holds.
void require(bool condition, const char* what);

// The first byte of the input chooses among settings.
inline std::uint8_t take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<std::uint8_t>(input.front());
  input.remove_prefix(1);
  return byte;
}

}  // namespace tidemark::test
