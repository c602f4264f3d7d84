#pragma once

#include <cstdio>

#include "pipeline/storage/descriptor.hpp"

namespace tidemark {

// Throws if what was printed cannot be written, as on a full disk.
inline void flush_standard_output() {
  if (std::fflush(stdout) != 0) throw_errno("write", "standard output");
}

}  // namespace tidemark
