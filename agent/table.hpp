#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tidemark {

using Row = std::vector<std::string>;

// Prints a heading, then aligned columns, the first row of which holds their titles. Rows beyond
// `most_rows` are only counted.
void print_table(std::string_view heading, std::vector<Row> rows, std::size_t most_rows = 60);

// Never rounds to 0% or 100% what is not.
std::string percent(std::uint64_t part, std::uint64_t whole);

}  // namespace tidemark
