#pragma once

namespace tidemark {

// By default each thread holds on to what it has freed for a moment, which saves page faults. With
// large blocks that could double the peak, so their first use turns it off for good.
void release_freed_memory_at_once();

}  // namespace tidemark
