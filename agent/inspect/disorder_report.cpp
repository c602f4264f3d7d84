#include <fmt/format.h>

#include "agent/inspect/disorder.hpp"
#include "agent/table.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t tolerated_one_in = 1000;

std::string bar(std::uint64_t part, std::uint64_t whole) {
  constexpr std::uint64_t width = 20;
  return fmt::format("{:<{}} {:>6}", std::string((part * width + whole - 1) / whole, '#'), width,
                     percent(part, whole));
}

std::string describe_roughly(Duration duration) {
  if (duration < 10s) return describe(duration);
  if (duration < 10min) return describe(std::chrono::ceil<std::chrono::seconds>(duration));
  if (duration < 10h) return describe(std::chrono::ceil<std::chrono::minutes>(duration));
  return describe(std::chrono::ceil<std::chrono::hours>(duration));
}

}  // namespace

void Disorder::print() const {
  if (in_device_.total == 0) return;
  print_histograms();
  print_devices();
  print_delays();
  print_advice();
}

void Disorder::print_histograms() const {
  std::vector<Row> rows{{"behind by", "within its device", "among all devices"}};
  for (std::size_t at = 0; at < overall_.used_delays(); ++at) {
    const std::string range =
        delays.at(at) == forever ? "more" : "up to " + describe(delays.at(at));
    rows.push_back({at == 0 ? "in order" : range, bar(in_device_.counts.at(at), in_device_.total),
                    bar(overall_.counts.at(at), overall_.total)});
  }
  print_table("Disorder: how far a record lies behind the newest of earlier uploads", rows);
}

void Disorder::print_devices() const {
  std::vector<Row> rows{{"device", "records", "out of order", "at worst"}};
  for (const auto& [name, device] : devices_.sorted([](const Device& of) { return -of.worst; })) {
    rows.push_back({std::string(name), std::to_string(device.records),
                    percent(device.behind, device.records), describe_roughly(device.worst)});
  }
  print_table("Devices, the most disordered first", rows, 20);
}

void Disorder::print_delays() const {
  std::vector<Row> rows{{"--max-delay", "behind the watermark"}};
  if (has_plain_windows()) rows[0].push_back("late for windows of " + describe(query_.window));
  for (std::size_t at = 0; at < std::min(in_device_.used_delays(), delays.size() - 1); ++at) {
    rows.push_back({describe(delays.at(at)), percent(in_device_.beyond(at), in_device_.total)});
    if (has_plain_windows())
      rows.back().push_back(percent(past_window_.beyond(at), past_window_.total));
  }
  print_table("The share of records that each delay would make late", rows);
}

void Disorder::print_advice() const {
  std::size_t at = 0;
  while (outside_backlogs_.beyond(at) * tolerated_one_in > in_device_.total) ++at;
  fmt::print("\nThis calls for --max-delay {}, which leaves {} behind the watermark.\n",
             describe(delays.at(at)), percent(in_device_.beyond(at), in_device_.total));
  const std::uint64_t backlog = in_device_.total - outside_backlogs_.total;
  if (backlog == 0) return;
  fmt::print(
      "{} are backlogs, which no delay should wait for. --max-lateness auto counts them just after "
      "a device\nreconnects, and --max-lateness {} at any time.\n",
      percent(backlog, in_device_.total), describe_roughly(worst_));
}

}  // namespace tidemark
