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

// As one table that would make `query` by itself, without what stronger layers replaced.
Settings settings_in_force(const Configuration& given, const Query& query);

bool is_query_key(std::string_view key);
bool chooses_window_kind(std::string_view key);

}  // namespace tidemark
