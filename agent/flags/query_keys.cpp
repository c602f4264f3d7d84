#include "agent/flags/query_keys.hpp"

#include <algorithm>
#include <limits>

#include "agent/flags/values.hpp"

namespace tidemark {
namespace {

using Text = const std::string&;

std::uint32_t parse_readings(Text text, std::uint32_t least) {
  return static_cast<std::uint32_t>(
      parse_count(text, least, std::numeric_limits<std::uint32_t>::max()));
}

void parse_window(QueryDraft& query, Text text) {
  query.kind = text == "none" ? WindowKind::none : WindowKind::grid;
  query.window = text == "none" ? Query{}.window : parse_duration(text, 1ms);
}

void parse_groups(QueryDraft& query, Text text) {
  query.tags = text == "none" ? std::vector<std::string>{} : parse_list(text);
  for (const std::string& tag : query.tags) {
    if (parse_name(tag) == "none") throw std::invalid_argument("none cannot be one of a list");
    if (std::ranges::count(query.tags, tag) > 1)
      throw std::invalid_argument("'" + tag + "' is named twice");
  }
  query.by_device = std::erase(query.tags, "device") > 0;
}

void parse_completeness(QueryDraft& query, Text text) {
  query.completeness = parse_share(text);
  if (query.completeness == 0) throw std::invalid_argument("must be more than 0%");
}

constexpr QueryKey keys[] = {
    {"window", "DURATION|none", "1m", "The size of each window; none forwards records at once",
     parse_window},
    {"slide", "DURATION|none", "none", "A window starts this often",
     [](QueryDraft& query, Text text) {
       query.slide = text == "none" ? 0ms : parse_duration(text, 1ms);
     }},
    {"window-offset", "DURATION", "0", "Shifts the windows from the epoch; may be negative",
     [](QueryDraft& query, Text text) { query.offset = parse_signed_duration(text); }},
    {"session-gap", "DURATION", "", "Instead of --window: sessions, which end after this silence",
     [](QueryDraft& query, Text text) {
       query.kind = WindowKind::session;
       query.window = parse_duration(text, 1ms);
     }},
    {"count-window", "COUNT", "", "Instead of --window: windows of this many readings",
     [](QueryDraft& query, Text text) {
       query.kind = WindowKind::count;
       query.count = parse_readings(text, 1);
     }},
    {"time", "event|arrival", "event", "Which time puts a reading in a window",
     [](QueryDraft& query, Text text) {
       query.by_arrival = parse_choice(text, {"event", "arrival"}) == 1;
     }},
    {"group-by", "FIELDS", "device", "The key, with the series; without device, a fleet query",
     parse_groups},
    {"per-record", nullptr, "", "Count each record as one reading named event",
     [](QueryDraft& query, Text text) { query.per_record = parse_switch(text); }},
    {"where", "EXPRESSION", "", "The readings to count, such as \"value > 50 and site == 'a'\"",
     [](QueryDraft& query, Text text) { query.where = text; }},
    {"aggregate", "LIST", "count,sum,min,max,mean",
     "Also stddev, first, last, p99.9, distinct(FIELD)",
     [](QueryDraft& query, Text text) { query.aggregates = parse_list(text); }},
    {"sketches", nullptr, "", "Also send sketches, so that results from several agents merge",
     [](QueryDraft& query, Text text) { query.sends_sketches = parse_switch(text); }},
    {"alert", "EXPRESSION", "", "The results to alert on, such as \"count > 2 * previous.count\"",
     [](QueryDraft& query, Text text) { query.alert = text; }},
    {"max-delay", "DURATION|off", "5s", "How far a device's watermark trails its newest time",
     [](QueryDraft& query, Text text) { query.max_delay = parse_duration_or_off(text); }},
    {"max-lateness", "DURATION|auto", "auto",
     "How long a sent window can be revised; auto is 5m, paused for backlogs",
     [](QueryDraft& query, Text text) {
       query.given_lateness = text == "auto" ? std::nullopt : std::optional(parse_duration(text));
     }},
    {"idle", "DURATION|off", "1m", "When a silent device's window is sent anyway",
     [](QueryDraft& query, Text text) { query.idle = parse_duration_or_off(text); }},
    {"early", "DURATION|off", "off", "Send an open window this long after it changes",
     [](QueryDraft& query, Text text) { query.early = parse_duration_or_off(text); }},
    {"early-count", "COUNT|off", "off", "Send an open window after this many readings",
     [](QueryDraft& query, Text text) {
       query.early_count = text == "off" ? 0 : parse_readings(text, 1);
     }},
    {"late-delay", "DURATION", "", "Gather late readings this long [0; 1m for a fleet query]",
     [](QueryDraft& query, Text text) { query.given_late_delay = parse_duration(text); }},
    {"panes", "accumulating|discarding|retracting", "accumulating",
     "How a pane relates to the one before",
     [](QueryDraft& query, Text text) {
       query.panes =
           static_cast<PaneMode>(parse_choice(text, {"accumulating", "discarding", "retracting"}));
     }},
    {"completeness", "SHARE", "99%", "Of the devices that a fleet query waits for",
     parse_completeness},
    {"max-lag", "DURATION", "10m", "The longest that a fleet query waits for them",
     [](QueryDraft& query, Text text) { query.max_lag = parse_duration(text); }},
};

}  // namespace

std::span<const QueryKey> query_keys() { return keys; }

}  // namespace tidemark
