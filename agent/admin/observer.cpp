#include "agent/admin/observer.hpp"

#include "agent/admin/snapshot.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

bool is_name(std::string_view text) { return valid_prefix(text, longest_name_bytes) == text; }

Response not_a_name() {
  return Response::error(
      400, fmt::format("a device's name is UTF-8, of {} bytes at most", longest_name_bytes));
}

Response try_later(std::string_view why) { return Response::error(503, why, "Retry-After: 1\r\n"); }

}  // namespace

Observer::Observer(const AgentOptions& options, Pipeline& pipeline,
                   const std::optional<mqtt::Subscriber>& subscriber, const Credits& connections)
    : options_(options),
      pipeline_(pipeline),
      subscriber_(subscriber),
      connections_(connections),
      json_(options.pipeline.rules) {}

std::string Observer::status() { return status_json(take_snapshot()); }

std::string Observer::metrics() { return metrics_text(take_snapshot()); }

Response Observer::device(std::string_view id) {
  if (id.empty()) return Response::error(400, "name the device, as in /device?id=d1");
  if (!is_name(id)) return not_a_name();
  auto seen = pipeline_.ask([id = std::string(id)](Lookout& lookout, const Clock& now) {
    return lookout.device(id, now);
  });
  if (!seen) return try_later(describe(Hindrance::recovering));
  if (!seen->is_complete)
    return try_later("a shard is held up, by a checkpoint or a full disk; /status tells which");
  const int status = seen->knows_device() ? 200 : 404;
  return {status, json_.device(id, std::move(*seen), HostTime::now().wall)};
}

Response Observer::activity(std::string_view watched_device, Time since) {
  if (!is_name(watched_device)) return not_a_name();
  auto seen = pipeline_.ask(
      [watched = std::string(watched_device), since](Lookout& lookout, const Clock& now) {
        return lookout.activity(watched, since, now);
      });
  if (!seen) return try_later(describe(Hindrance::recovering));
  return {200, json_.activity(watched_device, std::move(*seen), HostTime::now().wall)};
}

Response Observer::search(std::string_view part) {
  if (!is_name(part)) return not_a_name();
  auto seen = pipeline_.ask(
      [part = std::string(part)](Lookout& lookout, const Clock&) { return lookout.search(part); });
  if (!seen) return try_later(describe(Hindrance::recovering));
  return {200, SightingsJson::search(std::move(*seen))};
}

Snapshot Observer::take_snapshot() {
  const HostTime now = HostTime::now();
  return {pipeline_.status(),
          TIDEMARK_VERSION,
          options_.pipeline.rules,
          options_.reading.time_limits,
          now.wall,
          started_.wall,
          now.uptime - started_.uptime,
          pipeline_.inlet().requests,
          connections_.used_bytes(),
          connections_.limit_bytes(),
          options_.max_memory_bytes,
          subscriber_ ? std::optional(subscriber_->trouble()) : std::nullopt,
          ProcessUsage::measure()};
}

}  // namespace tidemark
