#include "agent/live/mqtt_options.hpp"

#include "agent/flags/values.hpp"
#include "agent/live/client_flags.hpp"

namespace tidemark {

void add_mqtt_flags(FlagSet& flags, MqttOptions& options) {
  mqtt::BrokerAccess& broker = options.broker;
  flags.group("MQTT");
  flags.add("--mqtt", "URL|off", "off", "A broker to subscribe to: mqtt://HOST or mqtts://HOST",
            [&](const std::string& text) {
              options.is_on = text != "off";
              if (!options.is_on) return;
              broker.url = Url::parse(text, mqtt_scheme);
              if (broker.url.target != "/")
                throw std::invalid_argument("the URL takes no path; topics go in --mqtt-topic");
            });
  flags.add_repeated("--mqtt-topic", "FILTER",
                     "Its first + names the device, or else its #; !FILTER skips topics",
                     [&](const std::string& text) { options.topics.add(text); });
  flags.add("--mqtt-client-id", "TEXT", "", "Names the session at the broker [tidemark-SOURCE]",
            [&](const std::string& text) { broker.client_id = parse_name(text); });
  flags.add("--mqtt-credentials-file", "FILE", "", "USER:PASSWORD",
            [&](const std::string& text) { broker.login = [text] { return read_login(text); }; });
  add_client_tls_flags(flags, "--mqtt", broker.tls);
}

void finish_mqtt_options(MqttOptions& options, const std::string& source) {
  if (!options.is_on) return;
  mqtt::BrokerAccess& broker = options.broker;
  if (options.topics.subscriptions().empty())
    throw UsageError("--mqtt needs a --mqtt-topic to subscribe to, such as 'tele/+/SENSOR'");
  if (broker.client_id.empty()) broker.client_id = "tidemark-" + source;
  check_client_tls("--mqtt", broker.tls, broker.url);
  try {
    if (broker.login) broker.login();
  } catch (const std::runtime_error& error) {
    throw UsageError(std::string("--mqtt-credentials-file: ") + error.what());
  }
}

}  // namespace tidemark
