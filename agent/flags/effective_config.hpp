#pragma once

#include "agent/flags/flag_set.hpp"
#include "pipeline/query/query.hpp"

namespace tidemark {

// By key: the defaults that depend on the host, or on other flags.
using WorkedOutDefaults = std::map<std::string, std::string>;

// Parsed flags as one TOML file that means the same from any folder, but for its hidden secrets.
// Defaults are comments, since giving a default can mean something else than leaving it out.
std::string effective_config(const FlagSet& flags, const std::vector<Query>& queries,
                             const WorkedOutDefaults& worked_out);

}  // namespace tidemark
