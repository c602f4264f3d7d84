#include <fmt/format.h>

#include "agent/status/reports.hpp"
#include "agent/status/wording.hpp"
#include "agent/table.hpp"
#include "pipeline/text.hpp"

namespace tidemark::status {
namespace {

constexpr std::size_t most_side_rows = 5;

std::string per_second(std::uint64_t count, Duration time) {
  const double rate =
      static_cast<double>(count) / std::chrono::duration<double>(std::max(time, 1ms)).count();
  return rate < 100 ? fmt::format("{:.1f}", rate)
                    : fmt::format("{}", fmt::group_digits(static_cast<std::uint64_t>(rate)));
}

std::string describe_rate(const Answer& earlier, const Answer& status, std::string_view part,
                          std::string_view counter) {
  const std::uint64_t before = earlier[part].count(counter);
  const std::uint64_t total = status[part].count(counter);
  const Duration uptime = status.duration("uptime_ms");
  const Duration between = uptime - earlier.duration("uptime_ms");
  std::string mean = per_second(total, uptime) + " a second since the start";
  if (between <= 0ms || total < before) return mean;
  return fmt::format("{}, and {} in the last {}", mean, per_second(total - before, between),
                     roughly(between));
}

std::string describe_late(const Answer& readings) {
  const std::uint64_t late = readings.count("late");
  return fmt::format("{}, or {}", percent(late, late + readings.count("counted")),
                     amount(late, "reading"));
}

std::string describe_outbox(const Answer& delivery) {
  if (delivery.count("waiting") == 0) return "empty";
  return fmt::format("{}, the oldest for {}", amount(delivery.count("waiting"), "record"),
                     roughly(delivery.duration("age_ms")));
}

std::string describe_disk(const Answer& disk) {
  const std::string used = fmt::format("{} of {}; ", describe_bytes(disk.count("used_bytes")),
                                       describe_bytes(disk.count("limit_bytes")));
  if (!disk.has("hours_of_room"))
    return used + describe_bytes(disk.count("room_bytes")) + " of room, and no results to fill it";
  const double hours = disk.number("hours_of_room");
  return used + (hours > 365 * 24 ? "room for over a year without the collector"
                                  : fmt::format("{:.{}f} hours of room without the collector",
                                                hours, hours < 100 ? 1 : 0));
}

std::string describe_memory(const Answer& memory) {
  const auto size = [&](std::string_view key) { return describe_bytes(memory.count(key)); };
  return fmt::format("{} of {}; state takes {} of its {}", size("resident_bytes"),
                     size("limit_bytes"), size("state_bytes"), size("state_limit_bytes"));
}

std::string describe_horizon(const Answer& status) {
  if (status.duration("dedup_ms") == 0ms) return "not looked for";
  return "remembered for " + roughly(status.duration("dedup_horizon_ms"));
}

std::string describe_last_error(const Answer& delivery, Time now) {
  if (!delivery.has("last_error")) return "none";
  const Answer error = delivery["last_error"];
  return fmt::format("{}: {}", ago(error.time("at"), now), error.text("message"));
}

void print_outcomes(const Answer& status) {
  const auto outcomes = status["readings"].keys();
  std::vector<Row> rows{{"query"}};
  std::ranges::copy(outcomes, std::back_inserter(rows.front()));
  for (const Answer& query : status.list("queries")) {
    Row& row = rows.emplace_back(Row{query.text("name")});
    for (const std::string& outcome : outcomes)
      row.push_back(std::to_string(query["readings"].count(outcome)));
  }
  print_table("What became of readings since the start", rows);
}

}  // namespace

void print_agent(const Answer& earlier_status, const Answer& status) {
  const Answer results = status["results"];
  const Answer side = status["side"];
  const Time now = status.time("now");
  fmt::print("{} is {}. Tidemark {}, up for {}.\n\n", status.text("source"),
             status.is("ready") ? "ready" : "not ready", status.text("version"),
             roughly(status.duration("uptime_ms")));
  print_fact("Readings", describe_rate(earlier_status, status, "readings", "received"));
  print_fact("Late", describe_late(status["readings"]));
  print_fact("Holding", fmt::format("{}, {} series, {}", amount(status.count("devices"), "device"),
                                    fmt::group_digits(status.count("series")),
                                    amount(status.count("windows"), "window")));
  print_fact("Results", describe_rate(earlier_status, status, "results", "delivered"));
  print_fact("Collector", results.text("destination"));
  print_fact("Outbox", describe_outbox(results));
  print_fact("Last error", describe_last_error(results, now));
  if (side.count("waiting") > 0) print_fact("Side outbox", describe_outbox(side));
  if (side.has("last_error")) print_fact("Last side error", describe_last_error(side, now));
  print_fact("Disk", describe_disk(status["disk"]));
  print_fact("Memory", describe_memory(status["memory"]));
  print_fact("Duplicates", describe_horizon(status));
  print_outcomes(status);
  print_points("Needs attention", agent_findings(status));
}

void print_recent_side_output(const Answer& activity) {
  std::vector<Row> rows{{"device", "reason", "when"}};
  for (const Answer& side : activity.list("side")) {
    rows.push_back({side.has("device") ? side.text("device") : "(none)", side.text("reason"),
                    ago(side.time("at"), activity.time("now"))});
  }
  print_table("Last set aside; --device ID says why", rows, most_side_rows);
}

}  // namespace tidemark::status
