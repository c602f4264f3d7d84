#include "agent/admin/sightings_json.hpp"

#include "agent/admin/json_document.hpp"
#include "pipeline/query/plan.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

std::string explain(const SetAsideNote& note) {
  switch (note.reason) {
    case Reason::future:
      return fmt::format(
          "its time {} is more than --max-future after its arrival at {}. Set the device's clock, "
          "or use --bad-clock arrival",
          describe(note.time), describe(note.at));
    case Reason::too_old:
      return fmt::format(
          "its time {} is more than --max-offline before its arrival at {}. Set the device's "
          "clock, check --time-unit, or raise --max-offline",
          describe(note.time), describe(note.at));
    case Reason::late:
      return fmt::format(
          "the windows for its time {} had expired, as the watermark stood at {}. Raise "
          "--max-lateness to count such readings",
          describe(note.time), describe(note.watermark));
    case Reason::over_limit:
      return "there was no room for its series or window, or the window had been closed to save "
             "memory. Raise --max-memory, or keep fewer series with --fields";
    default:
      return note.message;
  }
}

void add_samples(JsonDocument& json, const std::vector<Sample>& samples) {
  json.add_objects("samples", samples, [&](const Sample& sample) {
    json.add("arrival", sample.arrival).add("oldest", sample.oldest).add("newest", sample.newest);
    json.add("watermark", sample.watermark).add("device", sample.device);
    json.add("readings", sample.readings);
    json.add("outcome", sample.fate == Fate::counted
                            ? "accepted"
                            : fate_names.at(static_cast<std::size_t>(sample.fate)));
  });
}

// The queries know only of what was accepted, so a note may be the later word.
void add_clock(JsonDocument& json, const Sightings& seen) {
  Time heard_at = long_ago;
  Time newest = long_ago;
  Duration slack{};
  for (const DeviceView& view : seen.views) {
    heard_at = std::max(heard_at, view.heard_at);
    newest = std::max(newest, view.newest);
    // A fleet query hears in elapsed time, which is rounded apart from the wall clock's.
    if (view.fleet_watermark != long_ago) slack = 2ms;
  }
  Duration offset = newest == long_ago ? forever : newest - heard_at;
  for (const SetAsideNote& note : seen.notes) {
    if (note.at + slack >= heard_at && note.newest_in_upload != long_ago)
      offset = note.newest_in_upload - note.at;
    heard_at = std::max(heard_at, note.at);
  }
  json.add("last_heard", heard_at).add("newest", newest).add("clock_offset_ms", offset);
}

}  // namespace

SightingsJson::SightingsJson(const Rules& rules) : rules_(rules) {
  for (const Query& query : rules.queries) columns_.push_back(Plan(query).aggregates.columns());
}

std::string SightingsJson::device(std::string_view id, Sightings seen, Time now) const {
  JsonDocument json;
  json.add("device", id).add("known", seen.knows_device()).add("now", now);
  if (!seen.knows_device()) {
    json.add(
        "error",
        "the agent holds nothing for this device: it has not been heard, has been forgotten, or "
        "goes by another name. With --window none, only a device with something set aside is "
        "known");
  }
  add_clock(json, seen);
  std::ranges::sort(seen.views, {}, &DeviceView::query);
  json.add_objects("queries", seen.views, [&](const DeviceView& view) { add_view(json, view); });
  if (seen.notes.empty()) return json.add("set_aside", std::nullopt).finish();
  return json.add_object("set_aside", [&] { add_note(json, seen.notes.front()); }).finish();
}

std::string SightingsJson::activity(std::string_view watched, Sightings seen, Time now) const {
  JsonDocument json;
  add_samples(json.add("now", now).add("complete", seen.is_complete), seen.samples);
  std::ranges::stable_sort(seen.views, {}, &DeviceView::watermark);
  seen.views.resize(std::min(seen.views.size(), Sightings::most_views));
  json.add_objects("behind", seen.views, [&](const DeviceView& view) {
    json.add("device", view.device).add("watermark", view.watermark);
    json.add("behind_ms", now - view.watermark).add("last_heard", view.heard_at);
    json.add("catching_up", view.catching_up_until > now);
  });
  json.add_objects("side", seen.notes, [&](const SetAsideNote& note) { add_note(json, note); });
  if (watched.empty()) return json.add("watched", std::nullopt).finish();
  json.add_object("watched", [&] {
    add_samples(json.add("device", watched), seen.watched_samples);
    json.add_objects("panes", seen.watched_panes,
                     [&](const PaneSighting& pane) { add_pane(json, pane); });
  });
  return json.finish();
}

std::string SightingsJson::search(Sightings seen) {
  const bool is_complete = seen.is_complete && seen.names.size() <= Sightings::most_names;
  seen.names.resize(std::min(seen.names.size(), Sightings::most_names));
  return JsonDocument().add_values("devices", seen.names).add("complete", is_complete).finish();
}

void SightingsJson::add_window(JsonDocument& json, std::uint32_t query,
                               const WindowValues& window) const {
  json.add("name", window.name).add("key", window.key);
  if (window.index) {
    json.add("index", *window.index);
  } else {
    json.add("start", window.bounds.start).add("end", window.bounds.end);
  }
  json.add_object("values", [&] {
    for (std::size_t column = 0; column < window.values.size(); ++column)
      json.add(columns_[query][column], window.values[column]);
  });
}

void SightingsJson::add_view(JsonDocument& json, const DeviceView& view) const {
  const Query& query = rules_.queries[view.query];
  json.add("name", query.name).add("kind", query.by_device ? "device" : "fleet");
  json.add("watermark", view.watermark).add("fleet_watermark", view.fleet_watermark);
  json.add("expired_through", view.expired_through);
  json.add("catching_up_until", view.catching_up_until);
  json.add("series", view.series).add("windows_total", view.window_count);
  json.add_objects("windows", view.windows, [&](const HeldWindow& window) {
    add_window(json, view.query, window);
    json.add("state", window.is_slice ? "slice" : window.is_passed ? "passed" : "open");
    json.add("panes", window.panes_sent).add("unreported", window.has_unreported_changes);
  });
}

void SightingsJson::add_note(JsonDocument& json, const SetAsideNote& note) const {
  json.add("at", note.at).add_or_null("device", note.device).add("reason", name_of(note.reason));
  json.add_or_null("query", note.query ? rules_.queries[*note.query].name : "");
  json.add_or_null("name", note.name).add("time", note.time).add("value", note.value);
  json.add("watermark", note.watermark).add("message", explain(note));
  json.add_object("counts", [&] {
    for (std::size_t reason = 1; reason < reason_names.size(); ++reason)
      json.add(reason_names.at(reason), note.counts.at(reason));
  });
}

void SightingsJson::add_pane(JsonDocument& json, const PaneSighting& pane) const {
  json.add("at", pane.at).add("query", rules_.queries[pane.query].name);
  add_window(json, pane.query, pane);
  json.add("pane", pane.number).add("timing", name_of(pane.timing)).add("retract", pane.retract);
}

}  // namespace tidemark
