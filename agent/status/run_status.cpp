#include <fmt/format.h>

#include <thread>

#include "agent/commands.hpp"
#include "agent/flags/usage_error.hpp"
#include "agent/flags/values.hpp"
#include "agent/live/client_flags.hpp"
#include "agent/status/admin_client.hpp"
#include "agent/status/reports.hpp"

namespace tidemark {
namespace {

using status::AdminClient;
using status::Answer;

struct StatusOptions {
  Url admin;
  ClientTls tls;
  std::string token_file;
  std::optional<std::string> device;
  Duration over{};
};

Url parse_admin(const std::string& text) {
  if (text == "off") throw std::invalid_argument("an agent with no admin port cannot be asked");
  if (text.find("://") != std::string::npos) return Url::parse(text);
  return Url::parse("http://" + Address::parse(text).text());
}

void add_flags(FlagSet& flags, StatusOptions& options) {
  flags.group("Report");
  flags.add("--device", "ID", "", "Explain this device's numbers", [&](const std::string& text) {
    if (text.empty()) throw std::invalid_argument("the id is empty");
    options.device = text;
  });
  flags.add("--over", "DURATION", "1s", "Measure the present rates for this long",
            [&](const std::string& text) { options.over = parse_duration(text); });
  flags.group("Agent");
  flags.add("--admin", "HOST:PORT|URL", "127.0.0.1:8472",
            "Its admin port; https://HOST:PORT for TLS",
            [&](const std::string& text) { options.admin = parse_admin(text); });
  flags.add("--token-file", "FILE", "", "A token, or the agent's own file of them",
            [&](const std::string& text) { options.token_file = text; });
  add_client_tls_flags(flags, "--admin", options.tls);
}

void report_agent(AdminClient& agent, Duration over) {
  const Answer earlier = agent.ask("/status");
  std::this_thread::sleep_for(over);
  const Answer latest = over > 0ms ? agent.ask("/status") : earlier;
  status::print_agent(earlier, latest);
  if (!latest.is("ready")) return;
  const std::string no_samples = std::to_string(epoch_ms(latest.time("now")));
  status::print_recent_side_output(agent.ask("/activity", "since", no_samples));
}

void report_device(AdminClient& agent, const std::string& id) {
  const Answer whole = agent.ask("/status");
  const Answer device = agent.ask("/device", "id", id);
  if (device.is("known")) return status::print_device(device, whole);
  const auto similar = agent.ask("/search", "q", id).texts("devices");
  const std::string advice =
      similar.empty()
          ? "it has sent nothing that was read, or has been forgotten. `tidemark inspect FILE` "
            "shows which field is taken for the device"
          : fmt::format("these have that in their ids: {}", fmt::join(similar, ", "));
  throw std::runtime_error(
      fmt::format("the agent knows no device '{}'; {}", device.text("device"), advice));
}

}  // namespace

int run_status(const Arguments& arguments) {
  StatusOptions options;
  FlagSet flags("tidemark status",
                "Shows what a running agent is doing, or why a device's numbers are as they are.");
  add_flags(flags, options);
  if (!flags.parse(arguments)) return EXIT_SUCCESS;
  check_client_tls("--admin", options.tls, options.admin);

  AdminClient agent(options.admin, options.tls, options.token_file);
  try {
    options.device ? report_device(agent, *options.device) : report_agent(agent, options.over);
  } catch (const simdjson::simdjson_error&) {
    throw std::runtime_error(options.admin.authority() +
                             " does not answer as the admin port of this version of Tidemark does");
  }
  return EXIT_SUCCESS;
}

}  // namespace tidemark
