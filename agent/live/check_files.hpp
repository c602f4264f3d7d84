#pragma once

#include "agent/live/agent_options.hpp"

namespace tidemark {

// Whether this user could start on the files that parsing has not read. Creates and changes
// nothing. Throws UsageError.
void check_files(const AgentOptions& options);

}  // namespace tidemark
