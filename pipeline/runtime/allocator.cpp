#include "pipeline/runtime/allocator.hpp"

#ifdef TIDEMARK_USES_MIMALLOC
#include <mimalloc.h>
#endif

namespace tidemark {

void release_freed_memory_at_once() {
#ifdef TIDEMARK_USES_MIMALLOC
#if MI_MALLOC_VERSION >= 212
  mi_option_set(mi_option_purge_delay, 0);
#else
  mi_option_set(mi_option_decommit_delay, 0);
#endif
#endif
}

}  // namespace tidemark
