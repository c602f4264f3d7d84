#include "agent/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "pipeline/characters.hpp"
#include "pipeline/text.hpp"

namespace tidemark {

void print_table(std::string_view heading, std::vector<Row> rows, std::size_t most_rows) {
  const std::size_t found = rows.size() - 1;
  if (found == 0) return;
  rows.resize(1 + std::min(found, most_rows));
  std::vector<std::ptrdiff_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] =
          std::max(widths[column], std::ranges::count_if(row[column], starts_character));
    }
  }
  fmt::print("\n{}\n", heading);
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column)
      line += fmt::format("  {:<{}}", printable(row[column]), widths[column]);
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
  if (found > most_rows) fmt::print("  and {} more\n", found - most_rows);
}

std::string percent(std::uint64_t part, std::uint64_t whole) {
  if (part == 0) return "0%";
  if (part == whole) return "100%";
  const double share = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return share < 0.01 ? "<0.01%" : fmt::format("{:.2f}%", std::min(share, 99.99));
}

}  // namespace tidemark
