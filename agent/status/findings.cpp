#include <fmt/format.h>

#include <array>

#include "agent/status/reports.hpp"
#include "agent/status/wording.hpp"

namespace tidemark::status {
namespace {

using Findings = std::vector<std::string>;

// Anything less is usual for a device that batches its readings.
constexpr Duration odd_offset = 1min;
constexpr Duration long_silence = 5min;

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> remedies{{
    {"future",
     "dated more than --max-future ahead. Set the device's clock, check --time-unit, or count such "
     "readings at their arrival with --bad-clock arrival."},
    {"too_old",
     "dated more than --max-offline ago. If the device was away for that long, raise "
     "--max-offline; else set its clock, or use --bad-clock arrival."},
    {"late", "sent after the window had expired. Raise --max-lateness to wait for longer."},
    {"over_limit", "refused for want of room. Raise --max-memory, or send fewer series."},
    {"invalid", "not readable. `tidemark inspect FILE` shows how a sample is read."},
}};

void find_set_aside(const Answer& device, Findings& found) {
  if (!device.has("set_aside")) return;
  const Answer counts = device["set_aside"]["counts"];
  for (const auto& [reason, remedy] : remedies) {
    if (counts.count(reason) == 0) continue;
    found.push_back(fmt::format("Its windows lack {}, set aside as {}: {}",
                                amount(counts.count(reason), "reading"), reason, remedy));
  }
}

void find_odd_times(const Answer& device, Findings& found) {
  if (!device.has("last_heard")) return;
  const Time heard = device.time("last_heard");
  if (const Duration silence = device.time("now") - heard; silence > long_silence) {
    found.push_back(fmt::format(
        "It has been silent for {}. If it is offline, its backlog will count when it is back.",
        roughly(silence)));
  }
  if (!device.has("newest")) return;
  const Duration ahead = device.time("newest") - heard;
  if (ahead > odd_offset) {
    found.push_back(fmt::format(
        "Its times run {}, so its readings count in windows that are as much too late. Set its "
        "clock, or use --clock-skew correct if it sends sent_at.",
        offset(ahead)));
  } else if (ahead < -odd_offset) {
    found.push_back(fmt::format(
        "Its times run {}. If it is sending a backlog, the newer windows are yet to come. If not, "
        "its clock or time zone is wrong, and its readings count in windows that are as much too "
        "early.",
        offset(ahead)));
  }
}

void find_unfinished_windows(const Answer& device, Findings& found) {
  std::uint64_t unreported = 0;
  std::uint64_t revised = 0;
  for (const Answer& query : device.list("queries")) {
    for (const Answer& window : query.list("windows")) {
      unreported += window.is("unreported") ? 1 : 0;
      revised += window.count("panes") > 1 ? 1 : 0;
    }
  }
  if (unreported > 0) {
    found.push_back(fmt::format(
        "Readings in {} have not gone out yet. A window goes out when the watermark passes its "
        "end, or after --idle; --early sends it sooner.",
        amount(unreported, "window")));
  }
  if (revised > 0) {
    found.push_back(fmt::format(
        "{} went out more than once. The collector must keep only the highest pane of each, unless "
        "--panes says otherwise.",
        amount(revised, "window")));
  }
}

void find_dropped(const Answer& readings, Findings& found) {
  if (const auto count = readings.count("duplicate"); count > 0) {
    found.push_back(fmt::format(
        "Of all devices, {} repeated an earlier id or Idempotency-Key, and did not count again.",
        amount(count, "reading")));
  }
  if (const auto count = readings.count("filtered"); count > 0) {
    found.push_back(fmt::format("Of all devices, a query left out {}, as by --where or --fields.",
                                amount(count, "reading")));
  }
}

void find_held_up(std::string_view what, const Answer& delivery, Findings& found) {
  if (delivery.has("trouble")) {
    found.push_back(fmt::format("{} are not getting through: {}. They wait on disk, {} so far.",
                                what, delivery.text("trouble"),
                                amount(delivery.count("waiting"), "record")));
  }
  if (delivery.count("parked") > 0) {
    found.push_back(fmt::format(
        "The collector refused {}. `tidemark state parked` says why, and `tidemark state resend` "
        "tries again.",
        amount(delivery.count("parked"), "record")));
  }
}

}  // namespace

Findings agent_findings(const Answer& status) {
  Findings found;
  if (!status.is("ready"))
    found.push_back("The agent takes no uploads: " + status.text("state") + ".");
  find_held_up("Results", status["results"], found);
  find_held_up("Side records", status["side"], found);
  if (status.has("mqtt") && status["mqtt"].has("trouble"))
    found.push_back("Nothing comes from the MQTT broker: " + status["mqtt"].text("trouble") + ".");
  for (const Answer& query : status.list("queries")) {
    if (query.count("evictions") == 0) continue;
    found.push_back(fmt::format(
        "The query {} ran short of memory, and closed windows early. Raise --max-memory.",
        query.text("name")));
  }
  if (const Duration horizon = status.duration("dedup_horizon_ms");
      horizon < status.duration("dedup_ms")) {
    found.push_back(
        fmt::format("Memory is short for ids, so a retry after more than {} may count twice. Raise "
                    "--max-memory.",
                    roughly(horizon)));
  }
  for (const std::string& report : status.texts("damage"))
    found.push_back("The state folder was damaged: " + report);
  return found;
}

Findings device_findings(const Answer& device, const Answer& status) {
  Findings found;
  find_set_aside(device, found);
  find_odd_times(device, found);
  std::ranges::move(agent_findings(status), std::back_inserter(found));
  find_unfinished_windows(device, found);
  find_dropped(status["readings"], found);
  if (found.empty()) {
    found.emplace_back(
        "The agent knows of no reason: nothing was set aside, and all its windows have gone out. "
        "`tidemark reconcile` compares results with the raw readings.");
  }
  return found;
}

}  // namespace tidemark::status
