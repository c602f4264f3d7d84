#include "agent/flags/presets.hpp"

#include <algorithm>

#include "agent/flags/values.hpp"

namespace tidemark {
namespace {

struct Preset {
  const char* name;
  const char* toml;
};

constexpr Preset presets[] = {
    {"tasmota", R"(
      mqtt-topic = "tele/+/SENSOR"
      time-field = ["Epoch", "Time"]  # The command `Time 2` adds the first.
      name-field = "none"
      fields = "!*.Id"  # A probe's serial number may be all digits.
      bad-clock = "arrival"  # It is 1970 until the first NTP reply.
    )"},
    {"zigbee2mqtt", R"(
      # A name may have a slash in it, and a command may name an endpoint.
      mqtt-topic = ["zigbee2mqtt/#", "!zigbee2mqtt/bridge/#",
                    "!zigbee2mqtt/+/availability", "!zigbee2mqtt/+/+/availability",
                    "!zigbee2mqtt/+/action", "!zigbee2mqtt/+/+/action",
                    "!zigbee2mqtt/+/set/#", "!zigbee2mqtt/+/+/set/#",
                    "!zigbee2mqtt/+/get/#", "!zigbee2mqtt/+/+/get/#"]
      device-field = ["device.friendlyName", "device_id"]
      time-field = "last_seen"
      name-field = "none"
      records-field = "none"
      fields = ["!device.*", "!update.*"]
    )"},
    {"ttn", R"(
      mqtt-topic = "v3/+/devices/+/up"
      # The event API wraps an uplink in `data`, and the storage API in `result`.
      device-field = ["end_device_ids.device_id", "data.end_device_ids.device_id",
                      "result.end_device_ids.device_id"]
      time-field = ["data.received_at", "result.received_at", "received_at"]
      name-field = "none"
      fields = "*uplink_message.decoded_payload.*"
    )"},
    {"rtl_433", R"(
      mqtt-topic = "rtl_433/+/events"
      device-field = "model+id+channel"
      time-field = "time"
      name-field = "none"
      records-field = "none"
      fields = ["!protocol", "!freq", "!freq[12]"]
    )"},
    {"segment", R"(
      device-field = ["anonymousId", "userId"]
      time-field = ["timestamp", "originalTimestamp"]
      name-field = ["event", "type"]
      id-field = "messageId"
      records-field = "batch"
      label-fields = ["context", "integrations", "_metadata", "anonymousId", "userId", "previousId",
                      "groupId", "messageId", "writeKey", "name", "category", "version"]
    )"},
    {"logs", R"(
      device-field = ["device_id", "device", "host", "hostname", "host.name", "Hostname",
                      "Computer", "_HOSTNAME"]
      default-device = "unknown"
      time-field = ["ts", "time", "timestamp", "@timestamp", "EventTime", "TimeGenerated",
                    "__REALTIME_TIMESTAMP", "date"]
      name-field = "none"
      id-field = "none"  # In a log, an id is a kind of event, or a mail that has many lines.
      records-field = "none"
      per-record = true
      aggregate = "count"
    )"},
};

}  // namespace

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  std::ranges::transform(presets, std::back_inserter(names), &Preset::name);
  return names;
}

Settings preset_settings(const std::string& name) {
  if (name == "none") return {};
  const Preset& preset = presets[parse_choice(name, preset_names())];
  return parse_toml(preset.toml, "--preset " + name, Layer::preset).settings;
}

}  // namespace tidemark
