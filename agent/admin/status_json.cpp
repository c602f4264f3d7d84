#include "agent/admin/json_document.hpp"
#include "agent/admin/snapshot.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

void add_counts(JsonDocument& json, const auto& names, const auto& counts) {
  for (std::size_t place = 0; place < names.size(); ++place) json.add(names[place], counts[place]);
}

// Paths need not be UTF-8.
std::string as_utf8(std::string_view text) { return valid_prefix(text, text.size()); }

void add_stats(JsonDocument& json, std::uint64_t received, const QueryStats& stats) {
  json.add("devices", stats.devices).add("series", stats.series).add("windows", stats.windows);
  json.add_object("readings", [&] {
    add_counts(json.add("received", received), fate_names, std::span(stats.readings));
  });
  const auto late = static_cast<double>(stats.readings[Fate::late]);
  json.add("late_share", late / (late + static_cast<double>(stats.readings[Fate::counted])));
}

void add_query(JsonDocument& json, const Snapshot& of, std::size_t place) {
  const Query& query = of.rules.queries[place];
  const QueryStats& stats = of.shards.queries[place];
  json.add("name", query.name);
  json.add("window_ms", query.kind == WindowKind::grid ? query.window : forever);
  json.add("max_delay_ms", query.max_delay).add("max_lateness_ms", query.max_lateness);
  add_stats(json, of.shards.received, stats);
  json.add_object("panes", [&] { add_counts(json, timing_names, std::span(stats.panes)); });
  json.add("state_bytes", stats.state_bytes).add("evictions", stats.evictions);
  json.add("watermark", stats.fleet_watermark);
}

void add_requests(JsonDocument& json, const RequestCounts& requests) {
  for (std::size_t protocol = 0; protocol < protocol_names.size(); ++protocol) {
    json.add_object(protocol_names.at(protocol), [&] {
      for (std::size_t verdict = 0; verdict < verdict_names.size(); ++verdict)
        json.add(verdict_names.at(verdict), requests.count(protocol, verdict));
    });
  }
}

void add_delivery(JsonDocument& json, const PipelineStatus::Delivery& delivery) {
  json.add("destination", as_utf8(delivery.destination));
  json.add("waiting", delivery.waiting).add("bytes", delivery.bytes).add("age_ms", delivery.age);
  json.add("parked", delivery.parked).add("delivered", delivery.lines);
  json.add("posts", delivery.posts).add("failures", delivery.failures);
  json.add("last_success_at", delivery.last_success_at);
  json.add_or_null("trouble", as_utf8(delivery.trouble));
  if (delivery.failures == 0) {
    json.add("last_error", std::nullopt);
    return;
  }
  json.add_object("last_error", [&] {
    json.add("at", delivery.last_error_at).add("message", as_utf8(delivery.last_error));
  });
}

void add_resources(JsonDocument& json, const Snapshot& of) {
  json.add_object("connections",
                  [&] { json.add("open", of.connections).add("limit", of.most_connections); });
  json.add_object("memory", [&] {
    json.add("resident_bytes", of.process.resident_bytes).add("limit_bytes", of.max_memory_bytes);
    json.add("state_bytes", of.shards.state_bytes).add("state_limit_bytes", of.state_limit_bytes);
    json.add("in_flight_bytes", of.in_flight_bytes);
  });
  json.add_object("disk", [&] {
    json.add("used_bytes", of.disk_used_bytes).add("room_bytes", of.disk_room_bytes);
    json.add("limit_bytes", of.disk_limit_bytes).add("hours_of_room", of.hours_of_room);
  });
  json.add_object("checkpoints", [&] {
    json.add("written", of.checkpoints.written).add("failed", of.checkpoints.failed);
    json.add("last_at", of.checkpoints.last_at).add("bytes", of.checkpoint_bytes);
    json.add("journal_bytes", of.journal_bytes);
  });
  json.add_object("process", [&] {
    json.add("cpu_seconds", of.process.cpu_seconds);
    json.add("open_fds", of.process.open_descriptors).add("max_fds", of.process.most_descriptors);
  });
}

}  // namespace

std::string status_json(const Snapshot& of) {
  JsonDocument json;
  json.add("ready", of.hindrance == Hindrance::none).add("state", describe(of.hindrance));
  json.add("version", of.version).add("source", of.source);
  json.add("now", of.now).add("uptime_ms", of.uptime).add("shards", of.rules.shards);
  json.add("max_future_ms", of.time_limits.max_future);
  json.add("max_offline_ms", of.time_limits.max_offline);
  json.add("dedup_ms", of.rules.dedup).add("dedup_horizon_ms", of.dedup_horizon);

  const QueryStats all = of.shards.of_all_queries();
  add_stats(json, of.shards.received, all);
  json.add("state_bytes", of.shards.state_bytes).add("panes", all.panes.total());
  json.add_objects("queries", of.rules.queries, [&](const Query& query) {
    add_query(json, of, &query - of.rules.queries.data());
  });
  json.add_object("requests", [&] { add_requests(json, of.requests); });
  for (const Stream stream : all_streams)
    json.add_object(stream_names[stream], [&] { add_delivery(json, of.streams[stream]); });
  if (of.mqtt_trouble)
    json.add_object("mqtt", [&] { json.add_or_null("trouble", as_utf8(*of.mqtt_trouble)); });
  add_resources(json, of);
  return json.add_values("damage", of.damage).finish();
}

}  // namespace tidemark
