#include <boost/algorithm/string/replace.hpp>

#include "agent/flags/csv.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace tidemark::test {
namespace {

using Table = std::vector<std::vector<std::string>>;

Table read_table(std::string_view text, char separator) {
  Table table;
  read_csv(text, separator, [&](CsvRow& row) {
    require(!row.cells.empty() && !row.cells.back().empty(), "a row ends in a filled cell");
    table.push_back(row.cells);
    return true;
  });
  return table;
}

}  // namespace

void fuzz(std::string_view input) {
  const char separator = ",;\t|"[take_byte(input) % 4];
  const Table table = read_table(input, separator);
  std::string written;
  for (const auto& row : table) {
    for (const std::string& cell : row) {
      written += '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"' + separator;
    }
    written.back() = '\n';
  }
  require(read_table(written, separator) == table, "a table reads back as written");
}

}  // namespace tidemark::test
