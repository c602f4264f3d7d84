#include <fmt/format.h>

#include "agent/commands.hpp"
#include "agent/files/input_files.hpp"
#include "agent/replay/replayer.hpp"
#include "pipeline/storage/descriptor.hpp"
#include "protocols/upstream/destinations.hpp"

namespace tidemark {
namespace {

std::unique_ptr<Destination> open_side_output(const EngineOptions& options, const FlagSet& flags) {
  if (options.rules.side_output != SideOutput::separate || options.side_output == "-")
    return nullptr;
  if (!is_url(options.side_output)) return make_file(options.side_output);
  // In a configuration, a URL is meant for the agent.
  if (flags.layer_of("--side-output") != Layer::command_line) return nullptr;
  throw UsageError("--side-output: a replay takes a file or drop, not a URL");
}

void write_lines(std::string_view lines, Destination* file) {
  if (file != nullptr) {
    const Outcome outcome = file->send(lines, {});
    if (outcome.status == Outcome::Status::delivered) return;
    throw std::runtime_error(fmt::format("cannot write {}: {}", file->name(), outcome.message));
  }
  if (std::fwrite(lines.data(), 1, lines.size(), stdout) != lines.size() ||
      std::fflush(stdout) != 0) {
    throw_errno("write", "standard output");
  }
}

void print_summary(std::uint64_t records, const ShardStats& stats) {
  std::string others = stats.forwarded > 0 ? fmt::format(", {} forwarded", stats.forwarded) : "";
  for (std::size_t reason = 1; reason < reason_names.size(); ++reason) {
    if (const auto count = stats.side_records.at(reason); count > 0)
      others += fmt::format(", {} {}", count, reason_names.at(reason));
  }
  if (stats.duplicate_readings > 0)
    others += fmt::format(", {} duplicate", stats.duplicate_readings);
  const QueryStats all = stats.of_all_queries();
  fmt::print(stderr, "{} records: {} readings counted in {} panes{}\n", records,
             all.readings[Fate::counted] - stats.forwarded, all.panes.total(), others);
}

}  // namespace

int run_replay(const Arguments& arguments) {
  EngineOptions options;
  FlagSet flags("tidemark replay",
                "Runs the engine over files. Results go to standard output, and a summary to "
                "standard error.");
  const auto paths = parse_file_command(flags, arguments, options);
  if (paths.empty()) return EXIT_SUCCESS;

  InputFiles files(paths);
  const auto side_file = open_side_output(options, flags);
  const bool shares_terminal = ::isatty(STDOUT_FILENO) != 0;
  Replayer replayer(options, [&](Stream stream, std::string_view lines) {
    const auto hidden = shares_terminal ? files.hide_progress() : std::unique_lock<std::mutex>();
    write_lines(lines, stream == Stream::side ? side_file.get() : nullptr);
  });
  files.read_each([&](const Read& read) { return replayer.replay(read); });
  const ShardStats stats = replayer.finish();
  files.print_errors();
  print_summary(files.records(), stats);
  files.require_readable();
  return EXIT_SUCCESS;
}

}  // namespace tidemark
