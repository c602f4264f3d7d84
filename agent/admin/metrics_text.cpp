#include <fmt/format.h>

#include <cmath>

#include "agent/admin/snapshot.hpp"

namespace tidemark {
namespace {

// prometheus-cpp would do this much, but Debian's headers for it bring a web server with them.
class Metrics {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  // Begins a metric. As Prometheus wants it, the counters are those whose names end in `_total`.
  Metrics& begin(std::string_view name, std::string_view help) {
    name_ = name;
    print("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
          name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }

  template <typename Value>
  void add(Value value, Labels labels = {}) {
    text += name_;
    for (const auto& label : labels) {
      print("{}{}=", &label == labels.begin() ? '{' : ',', label.first);
      quote(label.second);
    }
    if (labels.size() > 0) text += '}';
    if constexpr (std::same_as<Value, Duration>) {
      print(" {}\n", std::chrono::duration<double>(value).count());
    } else {
      print(" {}\n", +value);
    }
  }

  std::string text;

 private:
  template <typename... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    text += fmt::format(format, std::forward<Values>(values)...);
  }

  void quote(std::string_view value) {
    text += '"';
    for (const char character : value) {
      if (character == '"' || character == '\\' || character == '\n') text += '\\';
      text += character == '\n' ? 'n' : character;
    }
    text += '"';
  }

  std::string_view name_;
};

void add_queries(Metrics& out, const Snapshot& of) {
  const auto for_each_query = [&](std::string_view name, std::string_view help, const auto& add) {
    out.begin(name, help);
    for (std::size_t place = 0; place < of.rules.queries.size(); ++place)
      add(of.shards.queries[place],
          Metrics::Labels::value_type{"query", of.rules.queries[place].name});
  };
  const auto add_each = [&](std::string_view name, std::uint64_t QueryStats::* count,
                            std::string_view help) {
    for_each_query(name, help,
                   [&](const QueryStats& stats, auto query) { out.add(stats.*count, {query}); });
  };
  out.begin("tidemark_readings_received_total", "Readings stored. An invalid record is one.")
      .add(of.shards.received);
  for_each_query("tidemark_readings_total", "What each query made of the readings received.",
                 [&](const QueryStats& stats, auto query) {
                   for (std::size_t fate = 0; fate < fate_names.size(); ++fate)
                     out.add(stats.readings.at(fate), {query, {"outcome", fate_names.at(fate)}});
                 });
  for_each_query("tidemark_panes_total", "Panes produced.",
                 [&](const QueryStats& stats, auto query) {
                   for (std::size_t timing = 0; timing < timing_names.size(); ++timing)
                     out.add(stats.panes.at(timing), {query, {"timing", timing_names.at(timing)}});
                 });
  out.begin("tidemark_devices", "Devices held in memory.").add(of.shards.of_all_queries().devices);
  add_each("tidemark_series", &QueryStats::series, "Series held in memory.");
  add_each("tidemark_windows", &QueryStats::windows, "Windows held in memory.");
  add_each("tidemark_evictions_total", &QueryStats::evictions,
           "Times that windows or a device were given up for lack of memory.");
  for_each_query("tidemark_watermark_lag_seconds",
                 "How far a fleet query's watermark is behind the clock.",
                 [&](const QueryStats& stats, auto query) {
                   if (stats.fleet_watermark != long_ago)
                     out.add(of.now - stats.fleet_watermark, {query});
                 });
}

void add_intake(Metrics& out, const Snapshot& of) {
  out.begin("tidemark_requests_total", "HTTP requests, TCP connections and MQTT messages.");
  for (std::size_t protocol = 0; protocol < protocol_names.size(); ++protocol) {
    for (std::size_t verdict = 0; verdict < verdict_names.size(); ++verdict) {
      out.add(of.requests.count(protocol, verdict),
              {{"protocol", protocol_names.at(protocol)}, {"outcome", verdict_names.at(verdict)}});
    }
  }
  out.begin("tidemark_connections", "Open connections of senders.").add(of.connections);
  out.begin("tidemark_connections_limit", "The most that are allowed.").add(of.most_connections);
  if (of.mqtt_trouble)
    out.begin("tidemark_mqtt_up", "1 while subscribed to the broker.")
        .add(of.mqtt_trouble->empty());
  out.begin("tidemark_dedup_horizon_seconds", "How far back duplicates are sure to be recognized.")
      .add(of.dedup_horizon);
  out.begin("tidemark_dedup_wanted_seconds", "The value of --dedup.").add(of.rules.dedup);
}

void add_delivery(Metrics& out, const Snapshot& of) {
  using Delivery = PipelineStatus::Delivery;
  const auto for_each_stream = [&](std::string_view name, std::string_view help, const auto& add) {
    out.begin(name, help);
    for (const Stream stream : all_streams)
      add(of.streams[stream], Metrics::Labels::value_type{"stream", stream_names[stream]});
  };
  const auto add_each = [&](std::string_view name, auto value_of, std::string_view help) {
    for_each_stream(name, help, [&](const Delivery& delivery, auto stream) {
      out.add(std::invoke(value_of, delivery), {stream});
    });
  };
  add_each("tidemark_outbox_records", &Delivery::waiting, "Records that wait to be delivered.");
  add_each("tidemark_outbox_bytes", &Delivery::bytes, "The outbox's size on disk.");
  add_each("tidemark_outbox_age_seconds", &Delivery::age, "How long the oldest record has waited.");
  add_each("tidemark_parked_records", &Delivery::parked, "Records that the collector refused.");
  add_each("tidemark_delivered_records_total", &Delivery::lines, "Records that were delivered.");
  add_each(
      "tidemark_delivery_up", [](const Delivery& delivery) { return delivery.trouble.empty(); },
      "0 while delivery fails.");
  for_each_stream("tidemark_deliveries_total", "Attempts to deliver a batch of records.",
                  [&](const Delivery& delivery, auto stream) {
                    out.add(delivery.posts, {stream, {"outcome", "success"}});
                    out.add(delivery.failures, {stream, {"outcome", "failure"}});
                  });
  for_each_stream("tidemark_delivery_last_error_timestamp_seconds", "When an attempt last failed.",
                  [&](const Delivery& delivery, auto stream) {
                    if (delivery.failures > 0)
                      out.add(delivery.last_error_at.time_since_epoch(), {stream});
                  });
}

void add_disk(Metrics& out, const Snapshot& of) {
  out.begin("tidemark_disk_used_bytes", "What counts against --max-disk.").add(of.disk_used_bytes);
  out.begin("tidemark_disk_room_bytes", "Room for uploads, on the disk and in --max-disk.")
      .add(of.disk_room_bytes);
  out.begin("tidemark_disk_limit_bytes", "--max-disk, or the disk's size if that is less.")
      .add(of.disk_limit_bytes);
  out.begin("tidemark_disk_room_seconds", "How long the room would last with the collector away.");
  if (of.hours_of_room) out.add(std::round(*of.hours_of_room * 3600));
  out.begin("tidemark_checkpoints_total", "Checkpoints. One fails if the disk is full.");
  out.add(of.checkpoints.written, {{"outcome", "success"}});
  out.add(of.checkpoints.failed, {{"outcome", "failure"}});
  out.begin("tidemark_checkpoint_bytes", "The last checkpoint's size.").add(of.checkpoint_bytes);
  out.begin("tidemark_journal_bytes", "The journal's size.").add(of.journal_bytes);
  out.begin("tidemark_damage_reports_total", "Damage found in the state folder.")
      .add(of.damage_reports);
}

void add_process(Metrics& out, const Snapshot& of) {
  out.begin("tidemark_memory_limit_bytes", "The value of --max-memory.").add(of.max_memory_bytes);
  out.begin("tidemark_state_bytes", "Memory for windows and record ids.")
      .add(of.shards.state_bytes);
  out.begin("tidemark_state_limit_bytes", "The share of --max-memory for state.")
      .add(of.state_limit_bytes);
  out.begin("tidemark_in_flight_bytes", "Uploads not yet applied by every shard.")
      .add(of.in_flight_bytes);
  out.begin("process_cpu_seconds_total", "User and system CPU time.").add(of.process.cpu_seconds);
  out.begin("process_resident_memory_bytes", "Resident memory.").add(of.process.resident_bytes);
  out.begin("process_open_fds", "Open file descriptors.").add(of.process.open_descriptors);
  out.begin("process_max_fds", "The limit on file descriptors.").add(of.process.most_descriptors);
  out.begin("process_start_time_seconds", "When the agent started.")
      .add(of.started_at.time_since_epoch());
}

}  // namespace

std::string metrics_text(const Snapshot& of) {
  Metrics out;
  out.begin("tidemark_build_info", "Always 1.").add(1, {{"version", of.version}});
  out.begin("tidemark_ready", "1 while uploads are accepted.").add(of.hindrance == Hindrance::none);
  out.begin("tidemark_uptime_seconds", "Time since the agent started.").add(of.uptime);
  for (const auto add : {add_queries, add_intake, add_delivery, add_disk, add_process})
    add(out, of);
  return std::move(out.text);
}

}  // namespace tidemark
