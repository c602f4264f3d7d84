#include <spdlog/spdlog.h>

#include <csignal>

#include "agent/flags/lookup_file.hpp"
#include "agent/live/servers.hpp"
#include "agent/live/state_folder.hpp"
#include "agent/live/systemd.hpp"

namespace tidemark {
namespace {

// Senders wait this long in the listeners' backlog before they are told to come back.
constexpr Duration quick_recovery = 2s;

// Before any thread starts, so that only sigwait sees them.
sigset_t block_signals() {
  for (const int ignored : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(ignored, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int awaited : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, awaited);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

void reload_lookup(const AgentOptions& options, Pipeline& pipeline) {
  if (options.lookup_path.empty()) return;
  reload_or_keep("lookup table", [&] {
    pipeline.replace_lookup(read_lookup_file(options.lookup_path, options.reading));
  });
}

}  // namespace

int run_agent(const Arguments& arguments) {
  auto options = parse_agent_options(arguments);
  if (!options) return EXIT_SUCCESS;
  const sigset_t signals = block_signals();
  std::jthread starting = systemd::extend_start();

  CredentialFiles credentials(options->security);
  const auto folder = open_private_folder(options->state_folder);
  const Destinations destinations = open_destinations(options->upstream);
  Pipeline pipeline(options->pipeline, *folder,
                    {{destinations.results.get(), destinations.side.get()}});
  options->pipeline.lookup.reset();  // Or the first table would stay in memory after a reload.
  options->reading.largest_storable_bytes = pipeline.largest_storable_bytes();
  // The ports come first: an agent that cannot have them must not flush a query or send anything.
  Servers servers(*options, pipeline);
  servers.use(credentials);
  pipeline.start(quick_recovery);
  servers.start();
  spdlog::info("listening on {}; state in {}; results to {}",
               servers.addresses().empty() ? "nothing" : servers.addresses(),
               options->state_folder.string(), destinations.results->name());
  starting = {};
  systemd::Reporter reporter(pipeline);

  for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) {
    reporter.reload([&] {
      credentials.reload();
      servers.use(credentials);
      reload_lookup(*options, pipeline);
    });
    spdlog::info("reload finished");
  }
  reporter.begin_stop();
  servers.stop_reading();
  pipeline.stop();
  const PipelineStatus status = pipeline.status();
  spdlog::info("stopped; {} windows and {} undelivered results go on at the next start",
               status.shards.of_all_queries().windows,
               status.streams[Stream::results].waiting + status.streams[Stream::side].waiting);
  return EXIT_SUCCESS;
}

}  // namespace tidemark
