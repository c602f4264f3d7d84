#pragma once

#include <filesystem>
#include <memory>

#include "pipeline/query/lookup_table.hpp"
#include "protocols/json/read_options.hpp"

namespace tidemark {

// Reads CSV as spreadsheets save it. Every device in it also gets the field `known`. Throws
// std::runtime_error, with the file, the line and the cause.
std::shared_ptr<const LookupTable> read_lookup_file(const std::filesystem::path& path,
                                                    const ReadOptions& reading);

}  // namespace tidemark
