#include <fcntl.h>
#include <fmt/format.h>

#include <filesystem>

#include "agent/commands.hpp"
#include "agent/replay/progress_bar.hpp"
#include "agent/replay/replayer.hpp"
#include "pipeline/storage/descriptor.hpp"
#include "pipeline/text.hpp"
#include "protocols/upstream/destinations.hpp"

namespace tidemark {
namespace {

Descriptor open_input(const std::string& path) {
  Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) throw_errno("open", path);
  return file;
}

// Throws for a missing file, before any output.
std::uint64_t total_bytes(const std::vector<std::string>& paths) {
  std::uint64_t total = 0;
  for (const std::string& path : paths) {
    if (path != "-" && ::access(path.c_str(), R_OK) != 0) throw_errno("open", path);
    std::error_code no_size;
    const auto size = std::filesystem::file_size(path, no_size);
    if (!no_size) total += size;
  }
  return total;
}

std::unique_ptr<Destination> open_side_output(const EngineOptions& options) {
  if (options.rules.side_output != SideOutput::separate || options.side_output == "-")
    return nullptr;
  if (is_url(options.side_output))
    throw UsageError("--side-output: a replay takes a file or drop, not a URL");
  return make_file(options.side_output);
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
  std::string set_aside;
  for (std::size_t reason = 1; reason < reason_names.size(); ++reason) {
    if (const auto count = stats.outcomes.at(reason); count > 0)
      set_aside += fmt::format(", {} {}", count, reason_names.at(reason));
  }
  if (stats.duplicate_readings > 0)
    set_aside += fmt::format(", {} duplicate", stats.duplicate_readings);
  fmt::print(stderr, "{} records: {} readings counted in {} panes{}\n", records, stats.outcomes[0],
             stats.panes, set_aside);
}

}  // namespace

int run_replay(const Arguments& arguments) {
  EngineOptions options;
  std::vector<std::string> paths;
  FlagSet flags("tidemark replay",
                "Runs the engine over files. Results go to standard output, and a summary to "
                "standard error.");
  flags.add_arguments("FILE", "JSON to read, in order; - is standard input", paths);
  add_engine_flags(flags, options);
  if (!flags.parse(arguments)) return EXIT_SUCCESS;
  if (paths.empty()) throw UsageError("replay needs a FILE, or - for standard input");
  finish_engine_options(options);

  std::mutex terminal;
  ProgressBar progress(total_bytes(paths));
  const auto side_file = open_side_output(options);
  const bool shares_terminal = ::isatty(STDOUT_FILENO) != 0;
  Replayer replayer(options, [&](Stream stream, std::string_view lines) {
    std::unique_lock lock(terminal, std::defer_lock);
    if (shares_terminal) {
      lock.lock();
      progress.clear();
    }
    write_lines(lines, stream == Stream::side ? side_file.get() : nullptr);
  });

  std::uint64_t records = 0;
  std::uint64_t invalid = 0;
  std::string first_errors;
  for (const std::string& path : paths) {
    const Descriptor file = open_input(path);
    const Receipt receipt = replayer.replay([&](std::span<char> space) {
      const auto bytes = ::read(file.get(), space.data(), space.size());
      if (bytes < 0) throw_errno("read", path);
      const std::scoped_lock lock(terminal);
      progress.advance(static_cast<std::uint64_t>(bytes));
      return static_cast<std::size_t>(bytes);
    });
    records += receipt.accepted + receipt.set_aside;
    invalid += receipt.invalid;
    for (const auto& [index, reason, message] : receipt.errors) {
      first_errors += fmt::format("{}: record {} is {}: {}\n", path, index + 1, name_of(reason),
                                  printable(message));
    }
  }
  const ShardStats stats = replayer.finish();
  progress.clear();
  fmt::print(stderr, "{}", first_errors);
  print_summary(records, stats);
  if (records == invalid) {
    throw std::runtime_error(fmt::format(
        "nothing in the input was readable: {}",
        records == 0 ? "it holds no records" : "every record is invalid, as shown above"));
  }
  return EXIT_SUCCESS;
}

}  // namespace tidemark
