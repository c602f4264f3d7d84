#pragma once

#include <string>
#include <vector>

// Each takes the arguments after its name and returns the exit status. It throws UsageError for
// wrong flags, and any other exception for a failure.
namespace tidemark {

using Arguments = std::vector<std::string>;

int run_agent(const Arguments& arguments);
int run_inspect(const Arguments& arguments);
int run_reconcile(const Arguments& arguments);
int run_replay(const Arguments& arguments);
int run_simulate(const Arguments& arguments);
int run_state(const Arguments& arguments);
int run_status(const Arguments& arguments);

// The keys of the agent's configuration, which every other command accepts too.
std::vector<std::string> agent_keys();

}  // namespace tidemark
