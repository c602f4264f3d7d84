#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tidemark {

struct CsvRow {
  std::size_t line = 0;  // Where it begins, from 1.
  std::vector<std::string> cells;
};

// Calls `visit` for each row that has a filled cell, until it returns false. Cells are trimmed, and
// empty ones at the end of a row are left out. Returns the line of a misplaced quote, or else 0.
std::size_t read_csv(std::string_view text, char separator,
                     const std::function<bool(CsvRow&)>& visit);

}  // namespace tidemark
