#include <fmt/format.h>

#include <fstream>
#include <thread>

#include "agent/commands.hpp"
#include "agent/flags/flag_set.hpp"
#include "agent/flags/values.hpp"
#include "agent/live/client_flags.hpp"
#include "agent/simulate/fleet.hpp"
#include "pipeline/delivery/backoff.hpp"
#include "pipeline/hash.hpp"
#include "pipeline/host_time.hpp"
#include "pipeline/storage/descriptor.hpp"
#include "pipeline/text.hpp"
#include "protocols/http/http_client.hpp"
#include "protocols/json/json_writer.hpp"
#include "protocols/json/timestamp.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t most_devices = 10'000'000;
constexpr std::uint64_t most_news_lines = 30;
constexpr Duration give_up_after = 10s;

struct SimulateOptions {
  FleetOptions fleet;
  std::optional<Url> to;
  ClientTls tls;
  std::string token_file;
  std::optional<Time> start;
  std::string copy;
  bool fast = false;
};

Time parse_start(const std::string& text) {
  const ParsedTime parsed = parse_text_time(text, {}, {});
  if (parsed.problem != nullptr)
    throw std::invalid_argument("'" + text + "' is not a time such as 2027-01-02T03:04:05Z");
  return parsed.time;
}

void add_flags(FlagSet& flags, SimulateOptions& options) {
  FleetOptions& fleet = options.fleet;
  flags.group("Sending");
  flags.add("--to", "URL|-", "http://127.0.0.1:8470/v1/events",
            "The agent; - prints the uploads at once, for a replay", [&](const std::string& text) {
              options.to = text == "-" ? std::nullopt : std::optional(Url::parse(text));
            });
  flags.add_file("--token-file", "A token, or the agent's own file of them", options.token_file);
  add_client_tls_flags(flags, "--to", options.tls);
  flags.add("--copy", "FILE", "", "Also write each upload here",
            [&](const std::string& text) { options.copy = text; });
  flags.add_switch("--fast",
                   "Send the time that ends now at once, instead of keeping pace with the clock",
                   options.fast);
  flags.add("--start", "TIME", "", "Begin at this time; implies --fast",
            [&](const std::string& text) { options.start = parse_start(text); });

  flags.group("Fleet");
  const auto add_duration = [&](const char* flag, const char* value, const char* help,
                                Duration& duration) {
    flags.add(flag, "DURATION", value, help,
              [&duration](const std::string& text) { duration = parse_duration(text, 1ms); });
  };
  const auto add_share = [&](const char* flag, const char* value, const char* help, double& share) {
    flags.add(flag, "SHARE", value, help,
              [&share](const std::string& text) { share = parse_share(text); });
  };
  flags.add("--devices", "COUNT", "20", "Each has a temperature and a humidity",
            [&](const std::string& text) { fleet.devices = parse_count(text, 1, most_devices); });
  flags.add("--seed", "NUMBER", "1", "The same seed and start give the same uploads",
            [&](const std::string& text) {
              fleet.seed = parse_count(text, 0, std::numeric_limits<std::uint64_t>::max());
            });
  add_duration("--duration", "3m", "Of the whole run", fleet.duration);
  add_duration("--interval", "1s", "Between a device's readings", fleet.interval);
  add_duration("--upload-interval", "5s", "Between its uploads", fleet.upload_interval);
  add_share("--disorder", "5%", "Readings that go with a later upload", fleet.disorder);
  add_share("--outages", "10%",
            "Devices that are offline for half the run, then send their backlog", fleet.outages);
  add_share("--wrong-clocks", "5%", "Devices whose clock is hours or decades out",
            fleet.wrong_clocks);
  add_share("--stragglers", "5%", "Devices that send one reading half an hour late",
            fleet.stragglers);
}

std::unique_ptr<HttpClient> make_client(const Url& to, const SimulateOptions& options) {
  check_client_tls("--to", options.tls, to);
  const Headers headers =
      options.token_file.empty() ? Headers() : authorize_with(options.token_file, Port::http);
  return std::make_unique<HttpClient>(
      to, HttpAccess{.tls = options.tls, .headers = [headers] { return Headers(headers); }});
}

// One envelope on one line, which a replay also takes as one upload.
std::string_view encode(const Fleet::Upload& upload, Time arrival, JsonWriter& json) {
  json.clear();
  json.raw(R"({"device_id":)")
      .text(upload.device)
      .raw(R"(,"received_at":)")
      .number(epoch_ms(arrival));
  if (upload.promise) json.raw(R"(,"watermark":)").number(epoch_ms(*upload.promise));
  json.raw(R"(,"readings":[)");

  for (const auto& [time, name, value] : upload.readings) {
    json.next_element().raw(R"({"ts":)").number(epoch_ms(time));
    json.raw(R"(,"name":)").text(name).raw(R"(,"value":)").number(value).raw("}");
  }
  return json.raw("]}\n").view();
}

// Retries as a careful device would, under one key. But an agent that has never answered, or that
// refuses the request itself, is most likely a wrong --to.
void deliver(HttpClient& agent, std::string_view upload, const std::string& key,
             bool has_answered) {
  std::optional<Backoff> backoff;
  for (Duration waited{};;) {
    const auto [status, body, retry_after] = agent.post(upload, key);
    if (status >= 200 && status < 300) return;
    const bool is_temporary = status >= 500 || (status == 0 && has_answered);
    if (!is_temporary || waited >= give_up_after) {
      throw std::runtime_error(fmt::format("cannot send to {}: {}{}", agent.url().text(),
                                           status == 0 ? "" : fmt::format("status {}: ", status),
                                           printable(body)));
    }
    if (!backoff) backoff.emplace(hash_of(key));
    const Duration wait = backoff->next(retry_after);
    std::this_thread::sleep_for(wait);
    waited += wait;
  }
}

}  // namespace

int run_simulate(const Arguments& arguments) {
  SimulateOptions options;
  FlagSet flags(
      "tidemark simulate",
      "Sends a simulated fleet, with disorder, outages, backlogs and wrong clocks, to an agent.");
  add_flags(flags, options);
  if (!flags.parse(arguments)) return EXIT_SUCCESS;

  const bool keeps_pace = options.to && !options.fast && !options.start;
  const Time launched = HostTime::now().wall;
  const Time start =
      options.start.value_or(keeps_pace ? launched : launched - options.fleet.duration);
  const auto agent = options.to ? make_client(*options.to, options) : nullptr;
  std::ofstream copy;
  if (!options.copy.empty()) copy.open(options.copy);

  Fleet fleet(options.fleet, start);
  JsonWriter json;
  Time round;
  std::uint64_t uploads = 0;
  std::uint64_t readings = 0;
  std::uint64_t news_lines = 0;
  const Fleet::Listener listener{
      .upload =
          [&](const Fleet::Upload& upload) {
            const std::string_view text = encode(upload, round, json);
            if (copy.is_open()) copy << text;
            if (agent) {
              deliver(
                  *agent, text,
                  fmt::format("simulate-{}-{}-{}", epoch_ms(launched), options.fleet.seed, uploads),
                  uploads > 0);
            } else if (std::fwrite(text.data(), text.size(), 1, stdout) != 1) {
              throw_errno("write", "standard output");
            }
            ++uploads;
            readings += upload.readings.size();
          },
      .news =
          [&](std::string_view device, const std::string& news) {
            if (news_lines++ < most_news_lines) fmt::print(stderr, "{} {}\n", device, news);
          }};
  while (!fleet.done() && copy.good()) {
    round = fleet.next_round();
    if (keeps_pace) std::this_thread::sleep_until(round);
    fleet.run_round(listener);
  }
  if (!copy.flush()) throw std::runtime_error("cannot write " + options.copy);
  fmt::print(stderr, "sent {} readings in {} uploads from {} devices\n", readings, uploads,
             options.fleet.devices);
  return EXIT_SUCCESS;
}

}  // namespace tidemark
