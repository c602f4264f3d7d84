#include "agent/flags/lookup_file.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "agent/flags/lookup_header.hpp"
#include "agent/flags/text_file.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

constexpr std::size_t most_columns = 256;
constexpr const char* known_field = "known";

// As a spreadsheet shows a long number: 8.12E+18.
bool is_rounded(const std::string& id) {
  return id.find_first_not_of("0123456789.,E+") == std::string::npos &&
         ::fnmatch("[1-9]*E+[0-9][0-9]", id.c_str(), 0) == 0;
}

class LookupReader {
 public:
  LookupReader(const std::filesystem::path& path, const ReadOptions& reading)
      : path_(path), text_(read_text_file(path)), header_(find_lookup_header(text_, reading)) {
    if (header_.row.cells.size() > most_columns)
      fail(header_.row.line, fmt::format("there are more than {} columns", most_columns));
    if (header_.device_columns.empty() && !header_.row.cells.empty()) take_first_column_as_device();
    for (std::size_t column = 0; column < header_.row.cells.size(); ++column)
      add_field(column, reading.columns);
    if (std::ranges::count(fields_, known_field) == 0) fields_.emplace_back(known_field);
  }

  [[nodiscard]] LookupTable read() const {
    LookupTable table(fields_);
    const std::size_t broken_line = read_csv(text_, header_.separator, [&](CsvRow& row) {
      if (row.line >= header_.row.line) check_encoding(row);
      if (row.line > header_.row.line) add_row(row, table);
      return true;
    });
    if (broken_line > 0) {
      fail(broken_line,
           "a quote is out of place or never closed; put the whole cell in quotes, and double "
           "those inside it");
    }
    if (header_.row.cells.empty()) fail(1, "there is no header, such as device_id,site");
    return table;
  }

 private:
  [[noreturn]] void fail(std::size_t line, const std::string& cause) const {
    throw std::runtime_error(fmt::format("{}:{}: {}", path_.string(), line, printable(cause)));
  }

  void take_first_column_as_device() {
    const auto& titles = header_.row.cells;
    const auto first = std::ranges::find_if_not(titles, &std::string::empty);
    header_.device_columns.push_back(first - titles.begin());
    spdlog::warn("{}:{}: this is taken as the header, and its column '{}' as the device",
                 path_.string(), header_.row.line, printable(valid_prefix(*first, 64)));
  }

  void add_field(std::size_t column, const std::vector<Column>& needed) {
    const auto& titles = header_.row.cells;
    std::string title = titles[column];
    if (title.empty() || std::ranges::count(header_.device_columns, column) > 0) return;
    // It takes a query's spelling, unless one of the two is already matched exactly.
    const auto alike = std::ranges::find_if(needed, [&](const Column& field) {
      return same_title(field.name, title) && std::ranges::count(titles, field.name) == 0;
    });
    if (alike != needed.end() && std::ranges::count(needed, title, &Column::name) == 0)
      title = alike->name;
    if (std::ranges::count(fields_, title) > 0)
      fail(header_.row.line, "two columns are named " + title);
    fields_.push_back(title);
    field_columns_.push_back(column);
  }

  void check_encoding(const CsvRow& row) const {
    for (const std::string& cell : row.cells) {
      if (valid_prefix(cell, cell.size()) != cell)
        fail(row.line, "this is not UTF-8; save the file as \"CSV UTF-8\"");
    }
  }

  [[nodiscard]] std::string device_of(const CsvRow& row) const {
    std::string device;
    for (const std::size_t column : header_.device_columns) {
      const std::string& part = row.cells[column];
      if (is_rounded(part)) {
        fail(row.line, "a spreadsheet has rounded the device to " + part +
                           "; format its column as text, and enter the ids again");
      }
      device += device.empty() || part.empty() ? part : "/" + part;
    }
    if (device.empty()) fail(row.line, "the row names no device");
    if (device.size() > longest_name_bytes)
      fail(row.line, fmt::format("the device is longer than {} bytes", longest_name_bytes));
    return device;
  }

  void add_row(CsvRow& row, LookupTable& table) const {
    const std::size_t width = header_.row.cells.size();
    if (row.cells.size() > width) {
      fail(row.line, fmt::format("the row has {} cells, and the header on line {} has {}; put "
                                 "quotes round a cell that holds a '{}'",
                                 row.cells.size(), header_.row.line, width, header_.separator));
    }
    row.cells.resize(width);
    const std::string device = device_of(row);
    std::vector<std::string> cells(fields_.size(), "true");
    for (std::size_t field = 0; field < field_columns_.size(); ++field)
      cells[field] = std::move(row.cells[field_columns_[field]]);
    if (table.add(device, cells)) return;

    LookupTable repeated(fields_);
    repeated.add(device, cells);
    if (repeated.row(HashedText::of(device)) != table.row(HashedText::of(device)))
      fail(row.line, "the device " + device + " is repeated, with other fields than before");
  }

  const std::filesystem::path path_;
  const std::string text_;
  LookupHeader header_;
  std::vector<std::string> fields_;
  std::vector<std::size_t> field_columns_;  // For each field that the file gives.
};

}  // namespace

std::shared_ptr<const LookupTable> read_lookup_file(const std::filesystem::path& path,
                                                    const ReadOptions& reading) {
  auto table = std::make_shared<const LookupTable>(LookupReader(path, reading).read());
  const auto& fields = table->columns();
  if (std::ranges::find_first_of(fields, reading.columns, {}, {}, &Column::name) == fields.end()) {
    spdlog::warn("{}: no query uses any of its fields, which are {}", path.string(),
                 printable(fmt::to_string(fmt::join(fields, ", "))));
  }
  return table;
}

}  // namespace tidemark
