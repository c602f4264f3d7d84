#pragma once

#include <filesystem>
#include <string>

#include "pipeline/bytes.hpp"

namespace tidemark {

// A file as editors and spreadsheets save it, perhaps gzipped or in UTF-16, with no byte-order mark
// and \n for every line end. Throws std::runtime_error, which names the file but never quotes it.
std::string read_text_file(const std::filesystem::path& path, std::uint64_t most_bytes = 64 * MiB);

}  // namespace tidemark
