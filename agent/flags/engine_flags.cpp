#include "agent/flags/engine_flags.hpp"

#include <fmt/format.h>

#include "agent/flags/lookup_file.hpp"
#include "agent/flags/presets.hpp"
#include "agent/flags/query_flags.hpp"
#include "agent/flags/values.hpp"
#include "agent/host.hpp"
#include "pipeline/query/window_grid.hpp"
#include "pipeline/text.hpp"
#include "protocols/json/field_roles.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t most_shards = 256;

std::string comma_separated(const auto& items) { return fmt::to_string(fmt::join(items, ",")); }

FieldList parse_fields(const std::string& text, bool may_join) {
  if (text == "none") return {{}, false};
  if (!may_join && text.find('+') != std::string::npos) {
    throw std::invalid_argument("'" + text +
                                "': only a device, a name or an id can be joined with +");
  }
  parse_list(text, ",+");  // Refuses an empty part.
  return {parse_list(text), false};
}

void add_field_flag(FlagSet& flags, const std::string& flag, std::string_view help,
                    FieldList& fields, bool may_join) {
  flags.add(
      flag, "FIELDS", "",
      fmt::format("{} [{}]", help, fields.names.empty() ? "none" : comma_separated(fields.names)),
      [&fields, may_join](const std::string& text) { fields = parse_fields(text, may_join); });
}

void add_reading_flags(FlagSet& flags, EngineOptions& options) {
  ReadOptions& reading = options.reading;
  flags.group("Reading (FIELDS is a list or none; dots nest, and a+b joins)");
  flags.add_preset("--preset", preset_names(), "Defaults for a sender", preset_settings);
  flags.add("--lookup", "FILE|none", "", "A CSV table of further fields for each device",
            [&](const std::string& text) { options.lookup_path = text == "none" ? "" : text; });
  add_field_flag(flags, "--device-field", "Names the device", reading.device, true);
  flags.add("--default-device", "NAME", "", "For records that name no device",
            [&](const std::string& text) { reading.default_device = parse_name(text); });
  add_field_flag(flags, "--time-field", "Holds the time", reading.time, false);
  flags.add("--time-unit", "auto|s|ms|us|ns", "", "Of numeric times [auto]",
            [&](const std::string& text) {
              reading.time_unit =
                  static_cast<TimeUnit>(parse_choice(text, {"auto", "s", "ms", "us", "ns"}));
            });
  flags.add("--timezone", "ZONE", "", "For times with no offset, and windows of whole days",
            [&](const std::string& text) { reading.timezone = load_timezone(text); });
  add_field_flag(flags, "--name-field", "Names the series", reading.name, true);
  add_field_flag(flags, "--value-field", "Holds the named series' value", reading.value, false);
  add_field_flag(flags, "--id-field", "Identifies a record that may be resent", reading.id, true);
  flags.add("--dedup", "DURATION", describe(options.rules.dedup),
            "How long ids and Idempotency-Keys are remembered", [&](const std::string& text) {
              options.rules.dedup = text == "off" ? 0ms : parse_duration(text);
            });
  add_field_flag(flags, "--records-field", "Holds an envelope's records", reading.records, false);
  add_field_flag(flags, "--label-fields", "Yield no readings, nor does anything inside them",
                 reading.labels, false);
  flags.add("--fields", "GLOBS", "", "The series to keep; !glob excludes [all]",
            [&](const std::string& text) { reading.series_globs = parse_list(text); });
  TimeLimits& limits = reading.time_limits;
  flags.add("--max-future", "DURATION|off", describe(limits.max_future),
            "A record further ahead is set aside",
            [&](const std::string& text) { limits.max_future = parse_duration_or_off(text); });
  flags.add("--max-offline", "DURATION|off", describe(limits.max_offline),
            "A record further behind is set aside",
            [&](const std::string& text) { limits.max_offline = parse_duration_or_off(text); });
  flags.add("--bad-clock", "side|arrival", "",
            "Set such a record aside, or use its arrival time [side]",
            [&](const std::string& text) {
              limits.stamps_bad_times = parse_choice(text, {"side", "arrival"}) == 1;
            });
  flags.add("--clock-skew", "off|correct", "",
            "Shift an upload by arrival minus sent_at, if over a minute [off]",
            [&](const std::string& text) {
              reading.corrects_skew = parse_choice(text, {"off", "correct"}) == 1;
            });
}

}  // namespace

void add_engine_flags(FlagSet& flags, EngineOptions& options) {
  Rules& rules = options.rules;
  add_query_flags(flags);
  flags.on_parsed(
      [&](const Configuration& given) { rules.queries = make_queries(given, options.reading); });
  add_reading_flags(flags, options);
  flags.group("Results");
  rules.source = host_name();
  flags.add("--source", "NAME", "", "Names this agent in its results [the host's name]",
            [&](const std::string& text) {
              rules.source = parse_name(text);
              options.source_is_given = true;
            });
  flags.add("--side-output", "URL|FILE|drop", "",
            "Where readings that are set aside go [with the results]",
            [&](const std::string& text) {
              rules.side_output = text == "drop" ? SideOutput::drop : SideOutput::separate;
              options.side_output = text;
            });
  flags.group("Resources");
  rules.shards = static_cast<std::uint32_t>(std::min<std::uint64_t>(usable_cores(), most_shards));
  flags.add("--shards", "COUNT", "", "Threads that hold windows [the usable cores]",
            [&](const std::string& text) {
              rules.shards = static_cast<std::uint32_t>(parse_count(text, 1, most_shards));
            });
}

void finish_engine_options(EngineOptions& options) {
  Rules& rules = options.rules;
  rules.max_offline = options.reading.time_limits.max_offline;
  try {
    options.reading.serve(rules);
    const FieldRoles roles(options.reading);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  try {
    if (!options.lookup_path.empty())
      options.lookup = read_lookup_file(options.lookup_path, options.reading);
  } catch (const std::runtime_error& error) {
    throw UsageError(std::string("--lookup: ") + error.what());
  }
}

std::vector<std::string> parse_file_command(FlagSet& flags,
                                            const std::vector<std::string>& arguments,
                                            EngineOptions& options) {
  std::vector<std::string> paths;
  flags.add_arguments("FILE", "JSON to read, in order; - is standard input", paths);
  add_engine_flags(flags, options);
  if (!flags.parse(arguments)) return {};
  if (paths.empty()) throw UsageError("name a FILE to read, or - for standard input");
  finish_engine_options(options);
  return paths;
}

ReadOptions with_preset(ReadOptions reading, const std::string& name) {
  EngineOptions options{.reading = std::move(reading)};
  FlagSet flags("", "");
  add_reading_flags(flags, options);
  std::ignore = flags.parse({"--preset", name});
  return options.reading;
}

}  // namespace tidemark
