#include <fmt/format.h>

#include "agent/status/reports.hpp"
#include "agent/status/wording.hpp"
#include "agent/table.hpp"
#include "pipeline/text.hpp"

namespace tidemark::status {
namespace {

constexpr std::size_t most_window_rows = 20;

std::string describe_time(Time time, Time now) {
  return fmt::format("{}, which is {}", describe(time), offset(time - now));
}

std::string describe_watermark(const Answer& query, Time now) {
  std::string text = query.has("watermark") ? describe_time(query.time("watermark"), now) : "none";
  if (query.has("fleet_watermark"))
    text += "; the fleet's is " + describe_time(query.time("fleet_watermark"), now);
  if (query.has("catching_up_until")) {
    text += fmt::format("; for {} more, no window expires",
                        roughly(query.time("catching_up_until") - now));
  }
  return text;
}

void print_set_aside(const Answer& device) {
  if (!device.has("set_aside")) return print_fact("Last set aside", "nothing");
  const Answer side = device["set_aside"];
  std::string what = side.has("name") ? side.text("name") : "a record";
  if (side.has("value")) what += fmt::format(" = {}", side.number("value"));
  if (side.has("time")) what += ", dated " + describe(side.time("time"));
  print_fact("Last set aside", ago(side.time("at"), device.time("now")) + ": " + what);
  print_fact("Because", side.text("reason") + ": " + side.text("message"));
}

Row window_row(const Answer& window) {
  const std::string key = window.text("key");
  const std::uint64_t panes = window.count("panes");
  std::string sent = panes == 0 ? "not yet" : amount(panes, "pane");
  if (panes > 0 && window.is("unreported")) sent += ", changed since";
  const Answer values = window["values"];
  std::string figures;
  for (const std::string& name : values.keys()) {
    if (values.has(name)) figures += fmt::format("{}={:.8g} ", name, values.number(name));
  }
  return {window.text("name") + (key.empty() ? "" : " " + key),
          window.has("start") ? describe(window.time("start"))
                              : fmt::format("index {}", window.count("index")),
          window.text("state"), sent, figures};
}

void print_windows(const Answer& query) {
  auto windows = query.list("windows");
  std::ranges::sort(windows, {}, [](const Answer& window) {
    return std::tuple(-window.number(window.has("start") ? "start" : "index"), window.text("name"),
                      window.text("key"));
  });
  std::vector<Row> rows{{"series", "start", "state", "sent", "values"}};
  std::ranges::transform(windows, std::back_inserter(rows), window_row);
  print_table(fmt::format("The query {} holds {}, newest first", query.text("name"),
                          amount(query.count("windows_total"), "window")),
              rows, most_window_rows);
}

}  // namespace

void print_device(const Answer& device, const Answer& status) {
  const Time now = device.time("now");
  const auto queries = device.list("queries");
  fmt::print("Device {} on {}\n\n", device.text("device"), status.text("source"));
  print_fact("Last heard",
             device.has("last_heard") ? ago(device.time("last_heard"), now) : "not known");
  print_fact("Clock offset",
             device.has("clock_offset_ms")
                 ? offset(device.duration("clock_offset_ms")) + " in its last upload"
                 : "not known");
  if (queries.empty()) print_fact("Watermark", "none, as no query holds a reading of it");
  for (const Answer& query : queries) {
    print_fact("Watermark", (queries.size() > 1 ? "in " + query.text("name") + ": " : "") +
                                describe_watermark(query, now));
  }
  print_set_aside(device);
  print_points("Why its numbers may differ from what it sent", device_findings(device, status));
  std::ranges::for_each(queries, print_windows);
}

}  // namespace tidemark::status
