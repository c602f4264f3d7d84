#include "agent/reconcile/results_reader.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include "agent/files/open_text.hpp"
#include "pipeline/events/packed_fields.hpp"
#include "pipeline/number_in.hpp"
#include "pipeline/sketch/hyper_log_log.hpp"
#include "pipeline/text.hpp"

namespace tidemark::reconcile {
namespace {

using Json = simdjson::dom::element;

constexpr std::size_t longest_line_bytes = 256 * MiB;

void for_each_line(const std::string& path, const std::function<void(std::string_view)>& visit) {
  const Read read = open_text(path);
  std::vector<char> block(256 * KiB);
  std::string line;
  while (const std::size_t size = read(block)) {
    std::string_view rest(block.data(), size);
    for (auto end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      visit(line.append(rest.substr(0, end)));
      line.clear();
      rest.remove_prefix(end + 1);
    }
    if (line.append(rest).size() > longest_line_bytes) {
      throw std::runtime_error(
          fmt::format("{} has a line longer than {}", path, describe_bytes(longest_line_bytes)));
    }
  }
  visit(line);
}

// Nothing if it is absent or null.
template <typename T>
std::optional<T> optional_field(Json object, std::string_view name) {
  Json value;
  if (object[name].get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  T result{};
  if (value.get(result) == simdjson::SUCCESS) return result;
  throw std::invalid_argument(fmt::format("its \"{}\" has the wrong type", name));
}

template <typename T>
T field(Json object, std::string_view name) {
  if (const auto value = optional_field<T>(object, name)) return *value;
  throw std::invalid_argument(fmt::format("it has no \"{}\"", name));
}

Sketches::Distinct read_distinct(Json sketch) {
  constexpr std::string_view ranks = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuv";
  constexpr int rank_bits = 64 - HyperLogLog::index_bits;
  constexpr std::size_t digits = 16;
  Sketches::Distinct distinct;
  if (const auto registers = optional_field<std::string_view>(sketch, "registers")) {
    distinct.is_estimate = true;
    for (std::uint64_t index = 0; index < registers->size(); ++index) {
      const std::size_t rank = ranks.find((*registers)[index]);
      if (rank == std::string_view::npos) throw std::invalid_argument("a register is no rank");
      if (rank > 0) distinct.hashes.push_back(index << rank_bits | 1ULL << (rank_bits - rank));
    }
    return distinct;
  }
  for (auto rest = field<std::string_view>(sketch, "hashes"); !rest.empty();
       rest.remove_prefix(digits)) {
    const auto hash = number_in<std::uint64_t>(rest.substr(0, digits), 16);
    if (rest.size() < digits || !hash) throw std::invalid_argument("a hash is not 16 digits");
    distinct.hashes.push_back(*hash);
  }
  return distinct;
}

Sketches read_sketches(const CheckedQuery& query, Json json) {
  Sketches sketches{.values = field<double>(json, "values")};
  if (const auto buckets = optional_field<simdjson::dom::array>(json, "quantiles")) {
    for (const Json bucket : *buckets) {
      sketches.quantiles.emplace_back(double(bucket.at(0)), std::uint64_t(bucket.at(1)));
    }
  }
  for (const std::string& name : query.distinct_fields) {
    const auto sketch = optional_field<Json>(json, "distinct_" + name);
    sketches.distinct.push_back(sketch ? read_distinct(*sketch) : Sketches::Distinct{});
  }
  return sketches;
}

Key read_key(const CheckedQuery& query, Json record) {
  Key key;
  pack_field(key, optional_field<std::string_view>(record, "device"));
  pack_field(key, optional_field<std::string_view>(record, "name"));
  const auto tags = optional_field<Json>(record, "tags");
  for (const std::string& tag : query.tags) {
    pack_field(key, tags ? optional_field<std::string_view>(*tags, tag) : std::nullopt);
  }
  return key;
}

Span read_span(Json record) {
  for (const char* name : {"index", "ts"}) {
    if (const auto point = optional_field<std::int64_t>(record, name)) {
      return {*point, std::min(*point, epoch_ms(never)) + 1};
    }
  }
  return {field<std::int64_t>(record, "start"), field<std::int64_t>(record, "end")};
}

ReportedPane read_window(const CheckedQuery& query, Json record) {
  const auto mode = optional_field<std::string_view>(record, "panes");
  ReportedPane pane{.number = field<std::uint64_t>(record, "pane"),
                    .retracts = optional_field<bool>(record, "retract").value_or(false),
                    .replaces_earlier = mode.value_or("accumulating") == "accumulating"};
  for (const Metric& metric : query.metrics) {
    pane.values.push_back(optional_field<double>(record, metric.column).value_or(none));
  }
  if (const auto sketches = optional_field<Json>(record, "sketches")) {
    pane.sketches = std::make_unique<Sketches>(read_sketches(query, *sketches));
  }
  return pane;
}

class ResultsReader {
 public:
  explicit ResultsReader(const std::vector<CheckedQuery>& queries) : queries_(queries) {
    results.panes.resize(queries.size());
  }

  void read_file(const std::string& path) {
    std::uint64_t number = 0;
    std::uint64_t readable = 0;
    std::uint64_t unreadable = 0;
    std::string first_error;
    for_each_line(path, [&](std::string_view line) {
      ++number;
      if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
      if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
      try {
        read_line(line);
        ++readable;
      } catch (const std::exception& error) {
        if (unreadable++ == 0) first_error = fmt::format("line {}: {}", number, error.what());
      }
    });
    if (unreadable == 0) return;
    if (readable == 0) {
      throw std::runtime_error(
          fmt::format("{} holds no results, one JSON object to a line ({})", path, first_error));
    }
    results.passed_over[fmt::format("unreadable lines of {} ({})", path, first_error)] +=
        unreadable;
  }

  StreamedResults results;

 private:
  void read_line(std::string_view line) {
    Json record;
    if (parser_.parse(line.data(), line.size()).get(record) != simdjson::SUCCESS ||
        !record.is_object()) {
      throw std::invalid_argument("it is not a JSON object");
    }
    const auto type = field<std::string_view>(record, "type");
    if (type == "window" || type == "event") {
      read_pane(record, type == "event");
    } else if (type == "side") {
      ++results.passed_over[fmt::format("side records ({})",
                                        field<std::string_view>(record, "reason"))];
    } else if (type == "alert") {
      ++results.passed_over["alerts"];
    } else {
      throw std::invalid_argument("its \"type\" is not window, event, side or alert");
    }
  }

  void read_pane(Json record, bool is_event) {
    const auto name = field<std::string_view>(record, "query");
    const auto query = std::ranges::find(queries_, name, &Query::name);
    if (query == queries_.end() || is_event != (query->kind == WindowKind::none)) {
      ++results.passed_over[fmt::format("results of another query, '{}'", name)];
      return;
    }
    ReportedPane pane =
        is_event ? ReportedPane{.number = field<std::uint64_t>(record, "seq"), .values = {1}}
                 : read_window(*query, record);
    pane.span = read_span(record);
    std::string origin;
    pack_field(origin, field<std::string_view>(record, "source"));
    pack_field(origin, field<std::string_view>(record, "generation"));
    pane.origin = origins_.try_emplace(origin, origins_.size()).first->second;
    results.panes[query - queries_.begin()][read_key(*query, record)].push_back(std::move(pane));
  }

  const std::vector<CheckedQuery>& queries_;
  simdjson::dom::parser parser_;
  std::map<std::string, std::size_t> origins_;
};

}  // namespace

StreamedResults read_results(const std::vector<std::string>& paths,
                             const std::vector<CheckedQuery>& queries) {
  ResultsReader reader(queries);
  for (const std::string& path : paths) reader.read_file(path);
  return std::move(reader.results);
}

}  // namespace tidemark::reconcile
