#include "agent/flags/lookup_header.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "agent/flags/values.hpp"

namespace tidemark {
namespace {

constexpr std::size_t most_title_rows = 20;

std::vector<std::size_t> find_device_columns(const CsvRow& row, const FieldList& fields) {
  auto names = fields.names;
  std::ranges::copy(ReadOptions{}.device.names, std::back_inserter(names));
  for (const std::string& name : names) {
    std::vector<std::size_t> columns;
    for (const std::string& part : parse_list(name, "+")) {
      const auto found =
          std::ranges::find_if(row.cells, [&](const auto& cell) { return same_title(cell, part); });
      if (found != row.cells.end()) columns.push_back(found - row.cells.begin());
    }
    if (!columns.empty()) return columns;
  }
  return {};
}

// A header names the device and the queries' fields. Failing that it is the first row with several
// cells, as a title has one.
auto likelihood(const LookupHeader& header, const ReadOptions& reading) {
  const auto& cells = header.row.cells;
  const bool is_wide = cells.size() > 1 + static_cast<std::size_t>(std::ranges::count(cells, ""));
  const auto needed = std::ranges::count_if(reading.columns, [&](const Column& field) {
    return std::ranges::any_of(cells,
                               [&](const auto& cell) { return same_title(cell, field.name); });
  });
  return std::tuple(needed + (header.device_columns.empty() ? 0 : 1), is_wide, !cells.empty(),
                    -static_cast<std::int64_t>(header.row.line), cells.size());
}

}  // namespace

bool same_title(std::string_view left, std::string_view right) {
  const auto letters = [](std::string_view title) {
    std::string kept;
    for (const unsigned char byte : title) {
      if (byte >= 0x80 || std::isalnum(byte) != 0) kept += static_cast<char>(std::tolower(byte));
    }
    return kept;
  };
  return letters(left) == letters(right);
}

LookupHeader find_lookup_header(std::string_view text, const ReadOptions& reading) {
  constexpr std::string_view hint = "sep=";
  const auto first = text.substr(text.starts_with('"') ? 1 : 0);
  const bool has_hint = first.starts_with(hint);
  LookupHeader best;
  for (const char separator : has_hint ? first.substr(hint.size(), 1) : ",;\t|") {
    std::size_t rows = 0;
    read_csv(text, separator, [&](const CsvRow& row) {
      LookupHeader header{separator, row, find_device_columns(row, reading.device)};
      if ((!has_hint || row.line > 1) && likelihood(header, reading) > likelihood(best, reading))
        best = std::move(header);
      return ++rows < most_title_rows;
    });
  }
  return best;
}

}  // namespace tidemark
