#include "agent/flags/csv.hpp"

#include <csv.h>

#include <memory>
#include <utility>

#include "pipeline/bytes.hpp"

namespace tidemark {
namespace {

struct Progress {
  CsvRow row{.line = 1};
  bool row_has_ended = false;
};

void add_cell(void* bytes, std::size_t size, void* progress) {
  std::string_view cell(static_cast<const char*>(bytes), size);
  // The second is the no-break space that comes with text pasted from a page.
  for (std::size_t before = 0; std::exchange(before, cell.size()) != cell.size();) {
    for (const std::string_view space : {" ", "\xC2\xA0"}) {
      if (cell.starts_with(space)) cell.remove_prefix(space.size());
      if (cell.ends_with(space)) cell.remove_suffix(space.size());
    }
  }
  static_cast<Progress*>(progress)->row.cells.emplace_back(cell);
}

void end_row(int /*terminator*/, void* progress) {
  static_cast<Progress*>(progress)->row_has_ended = true;
}

}  // namespace

std::size_t read_csv(std::string_view text, char separator,
                     const std::function<bool(CsvRow&)>& visit) {
  csv_parser state{};
  csv_init(&state, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> parser(&state, csv_free);
  csv_set_delim(&state, separator);
  csv_set_blk_size(&state, 64 * KiB);

  Progress progress;
  auto& cells = progress.row.cells;
  for (std::size_t next_line = 2; !text.empty(); ++next_line) {
    const auto line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    if (csv_parse(&state, line.data(), line.size(), add_cell, end_row, &progress) != line.size() ||
        (text.empty() && csv_fini(&state, add_cell, end_row, &progress) != 0)) {
      return progress.row.line;
    }
    if (!progress.row_has_ended) continue;
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (!cells.empty() && !visit(progress.row)) break;
    progress = {{next_line}};
  }
  return 0;
}

}  // namespace tidemark
