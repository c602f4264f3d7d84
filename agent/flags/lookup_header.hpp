#pragma once

#include "agent/flags/csv.hpp"
#include "protocols/json/read_options.hpp"

namespace tidemark {

// Where a lookup file's table begins, and how it is laid out.
struct LookupHeader {
  char separator = ',';
  CsvRow row;                               // Empty if the file has no row.
  std::vector<std::size_t> device_columns;  // Several for `a+b`; none if no title names the device.
};

LookupHeader find_lookup_header(std::string_view text, const ReadOptions& reading);

// Whatever their letter case, spaces and punctuation.
bool same_title(std::string_view left, std::string_view right);

}  // namespace tidemark
