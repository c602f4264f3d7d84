#pragma once

#include "agent/flags/flag_set.hpp"
#include "pipeline/query/query.hpp"
#include "protocols/json/read_options.hpp"

namespace tidemark {

// Only lists the flags: what they are given counts through `make_queries`.
void add_query_flags(FlagSet& flags);

// One query for each [query.NAME] table, or else one named `default`. A table beats the top of its
// file, and the command line beats both. Throws UsageError.
std::vector<Query> make_queries(const Configuration& given, const ReadOptions& reading);

}  // namespace tidemark
