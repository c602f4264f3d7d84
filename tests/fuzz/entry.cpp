#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/fuzzer.hpp"

void tidemark::test::require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "It is not so that %s\n", what);
  std::abort();
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  tidemark::test::fuzz({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
