#include <fmt/format.h>

#include <set>

#include "agent/commands.hpp"
#include "agent/files/batch_reader.hpp"
#include "agent/files/input_files.hpp"
#include "agent/flags/values.hpp"
#include "agent/reconcile/raw_readings.hpp"
#include "agent/reconcile/report.hpp"
#include "agent/reconcile/results_reader.hpp"
#include "pipeline/text.hpp"
#include "protocols/json/timestamp.hpp"

namespace tidemark {
namespace reconcile {
namespace {

struct Options {
  EngineOptions engine;
  std::vector<std::string> raw_paths;
  std::vector<std::string> result_paths;
  Tolerances tolerances;
  Span period{epoch_ms(long_ago), epoch_ms(never)};
};

void parse_tolerances(const std::string& text, Tolerances& tolerances) {
  for (const std::string& item : parse_list(text)) {
    const auto parts = parse_list(item, "=");
    const double share = parts.back() == "0" ? 0 : parse_share(parts.back());
    tolerances.by_column[parts.size() > 1 ? parts.front() : ""] = share;
  }
}

// A date stands for its midnight. Without --timezone, a time with no offset is in UTC.
std::int64_t parse_bound(const std::string& text, ReadOptions reading) {
  constexpr std::size_t date_size = 10;
  reading.timezone = reading.timezone.value_or(cctz::utc_time_zone());
  const ParsedTime parsed =
      parse_text_time(text.size() == date_size ? text + "T00:00:00" : text, reading, never);
  if (parsed.problem == nullptr) return epoch_ms(parsed.time);
  throw std::invalid_argument("'" + text +
                              "' is not a time such as 2027-01-31 or 2027-01-31T12:00:00Z");
}

void add_flags(FlagSet& flags, Options& options) {
  flags.add_arguments("FILE", "Raw or archived records; - is standard input", options.raw_paths);
  add_engine_flags(flags, options.engine);
  flags.group("Comparison");
  flags.add_repeated("--results", "FILE", "What an agent or a replay sent; may be repeated",
                     [&](const std::string& path) { options.result_paths.push_back(path); });
  flags.add_repeated("--tolerance", "[METRIC=]SHARE",
                     "The largest error [1% for distinct counts, else 2%]",
                     [&](const std::string& text) { parse_tolerances(text, options.tolerances); });
  flags.add("--judge", "worst|mean", "worst",
            "Which error of each metric's windows must be tolerable", [&](const std::string& text) {
              options.tolerances.of_mean_error = parse_choice(text, {"worst", "mean"}) == 1;
            });
  flags.add("--since", "TIME", "", "Leaves out windows that start earlier",
            [&](const std::string& text) {
              options.period.start = parse_bound(text, options.engine.reading);
            });
  flags.add("--until", "TIME", "", "Leaves out windows that end later, such as those still open",
            [&](const std::string& text) {
              options.period.end = parse_bound(text, options.engine.reading);
            });
}

void check_usage(const Options& options, const std::vector<CheckedQuery>& queries) {
  if (options.raw_paths.empty() || options.result_paths.empty()) {
    throw UsageError("reconcile needs --results FILE, and a FILE of raw records");
  }
  if (std::ranges::count(options.raw_paths, "-") + std::ranges::count(options.result_paths, "-") >
      1) {
    throw UsageError("only one FILE can be standard input");
  }
  std::set<std::string> columns;
  for (const CheckedQuery& query : queries) {
    for (const Metric& metric : query.metrics) columns.insert(metric.column);
  }
  for (const auto& [column, share] : options.tolerances.by_column) {
    if (column.empty() || columns.contains(column)) continue;
    throw UsageError(
        fmt::format("--tolerance: '{}' is not one of {}", column, fmt::join(columns, ", ")));
  }
}

void run(const Options& options) {
  const auto& given = options.engine.rules.queries;
  const std::vector<CheckedQuery> queries(given.begin(), given.end());
  check_usage(options, queries);

  InputFiles files(options.raw_paths);
  StreamedResults results = read_results(options.result_paths, queries);
  RawReadings raw(options.engine, queries);
  BatchReader reader(options.engine.reading, [&](const Batch& batch) { raw.add(batch); });
  files.read_each([&](const Read& read) { return reader.read(read); });
  files.print_errors();
  files.require_readable();

  fmt::print("{} raw records, {} of them duplicates\n", files.records(), raw.duplicates());
  for (const auto& [what, count] : results.passed_over) {
    fmt::print("Not compared: {} {}\n", count, printable(what));
  }
  bool agrees = true;
  std::uint64_t checked = 0;
  for (std::size_t index = 0; index < queries.size(); ++index) {
    const Comparison comparison =
        compare(queries[index], raw.series_of(index), results.panes[index], options.period);
    fmt::print("\n");
    agrees = report(queries[index], comparison, options.tolerances) && agrees;
    for (const MetricErrors& errors : comparison.metrics) checked += errors.checked;
  }
  if (agrees && checked > 0) fmt::print("\nThe results agree with the exact count.\n");
  std::fflush(stdout);
  if (!agrees) throw std::runtime_error("the results differ from the exact count");
  if (checked == 0) throw std::runtime_error("there was nothing to compare");
}

}  // namespace
}  // namespace reconcile

int run_reconcile(const Arguments& arguments) {
  reconcile::Options options;
  FlagSet flags("tidemark reconcile",
                "Compares streamed results with an exact count of the raw records. Give it the "
                "flags or the --config that made the results.");
  reconcile::add_flags(flags, options);
  if (!flags.parse(arguments)) return EXIT_SUCCESS;
  finish_engine_options(options.engine);
  reconcile::run(options);
  return EXIT_SUCCESS;
}

}  // namespace tidemark
