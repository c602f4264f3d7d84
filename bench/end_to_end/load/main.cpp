#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string>

#include "bench/end_to_end/load/commands.hpp"

namespace tidemark::load {
namespace {

Query parse_query(const std::string& json) {
  simdjson::dom::parser parser;
  const simdjson::dom::element query = parser.parse(json);
  return {std::string(query["name"]),
          std::chrono::seconds(std::int64_t(query["window"])),
          std::chrono::seconds(std::int64_t(query["slide"])),
          query["fleet"],
          query["quantiles"],
          query["users"]};
}

// Commands come on stdin so that the driver can take its measurements between them.
void serve(const Shape& shape, Workload& workload) {
  // std::cin flushes std::cout before each read.
  std::cout << fmt::format(R"({{"uploads":{},"records":{},"readings":{},"bytes":{},"windows":{}}})",
                           shape.uploads(), shape.records(), workload.intact_readings,
                           workload.uncompressed_bytes, workload.totals.windows())
            << '\n';
  Commands commands(workload);
  for (std::string command; std::getline(std::cin, command);) {
    std::cout << commands.execute(command) << '\n';
  }
}

int run(int argc, char** argv) {
  const std::map<std::string, Format> formats{
      {"json", Format::json}, {"influx", Format::influx}, {"influx-values", Format::influx_values}};
  std::string shape = "batched";
  std::string format = "json";
  std::string grow = "devices";
  double scale = 1;
  std::uint64_t seed = 1;
  bool tls = false;
  std::vector<std::string> query_texts;

  CLI::App app("Builds a workload, sends it to a loopback port, and checks the results.");
  app.footer(std::string(command_help));
  app.option_defaults()->always_capture_default();
  app.add_option("--shape", shape, "The uploads to build")->check(CLI::IsMember(named_shapes()));
  app.add_option("--format", format, "Their format")->check(CLI::IsMember(formats));
  app.add_option("--scale", scale, "Multiplies the workload")->check(CLI::PositiveNumber);
  app.add_option("--grow", grow, "What --scale multiplies")
      ->check(CLI::IsMember({"devices", "readings"}));
  app.add_option("--seed", seed, "Decides the values and ids");
  app.add_flag("--tls", tls, "Posts over TLS, to any certificate");
  app.add_option("--query", query_texts, "What the agent computes: a Query of queries.py, as JSON")
      ->required();
  CLI11_PARSE(app, argc, argv);

  const auto dimension = grow == "devices" ? Dimension::devices : Dimension::readings;
  const Shape scaled = named_shapes().at(shape).scaled(dimension, scale);
  std::vector<Query> queries(query_texts.size());
  std::ranges::transform(query_texts, queries.begin(), parse_query);
  Workload workload = build_workload(scaled, formats.at(format), queries, seed);
  workload.readings.tls = workload.promises.tls = tls;
  serve(scaled, workload);
  return 0;
}

}  // namespace
}  // namespace tidemark::load

int main(int argc, char** argv) {
  try {
    return tidemark::load::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "tidemark-load: " << error.what() << '\n';
    return 1;
  }
}
