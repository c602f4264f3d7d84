#pragma once

#include "agent/flags/flag_set.hpp"
#include "pipeline/query/lookup_table.hpp"
#include "pipeline/query/rules.hpp"
#include "protocols/json/read_options.hpp"

namespace tidemark {

// What the agent and a replay have in common: how records are read, and what is computed.
struct EngineOptions {
  ReadOptions reading;
  Rules rules;
  std::string lookup_path;
  std::shared_ptr<const LookupTable> lookup;  // Null for none.
  bool source_is_given = false;
  std::string side_output;  // A URL or a file, if `rules` has it separate.
};

// `options` must outlive `flags`.
void add_engine_flags(FlagSet& flags, EngineOptions& options);
// After parsing: works out what follows from several flags. Throws UsageError.
void finish_engine_options(EngineOptions& options);

// All of the above for a command that reads files. Returns them, or none after --help.
std::vector<std::string> parse_file_command(FlagSet& flags,
                                            const std::vector<std::string>& arguments,
                                            EngineOptions& options);

// `reading` with a preset's reading flags on top.
ReadOptions with_preset(ReadOptions reading, const std::string& name);

}  // namespace tidemark
