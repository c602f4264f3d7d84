#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "agent/commands.hpp"
#include "agent/flags/usage_error.hpp"
#include "agent/live/process_list.hpp"
#include "agent/logging.hpp"
#include "pipeline/storage/descriptor.hpp"

namespace tidemark {
namespace {

constexpr int exit_wrong_usage = 2;

int run(const Arguments& arguments) {
  const std::map<std::string, int (*)(const Arguments&)> commands{
      {"inspect", run_inspect},   {"reconcile", run_reconcile}, {"replay", run_replay},
      {"simulate", run_simulate}, {"state", run_state},         {"status", run_status}};
  if (arguments.empty() || arguments.front().starts_with('-')) return run_agent(arguments);
  const auto command = commands.find(arguments.front());
  if (command == commands.end()) {
    std::vector<std::string> names;
    std::ranges::copy(std::views::keys(commands), std::back_inserter(names));
    throw UsageError("'" + arguments.front() + "' is not a command" +
                     suggest(arguments.front(), names));
  }
  return command->second({arguments.begin() + 1, arguments.end()});
}

}  // namespace
}  // namespace tidemark

int main(int argc, char** argv) {
  try {
    tidemark::start_logging();
    const tidemark::Arguments arguments(argv + 1, argv + argc);
    tidemark::hide_secrets({argv + 1, argv + argc});
    const int status = tidemark::run(arguments);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      tidemark::throw_errno("write", "standard output");
    return status;
  } catch (const tidemark::UsageError& error) {
    spdlog::error("{}", error.what());
    return tidemark::exit_wrong_usage;
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
    return EXIT_FAILURE;
  }
}
