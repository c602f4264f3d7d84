#pragma once

#include "agent/flags/flag_set.hpp"
#include "protocols/mqtt/broker_connection.hpp"
#include "protocols/mqtt/topic_filters.hpp"

namespace tidemark {

struct MqttOptions {
  bool is_on = false;
  mqtt::BrokerAccess broker;
  mqtt::TopicFilters topics;
};

// `options` must outlive `flags`.
void add_mqtt_flags(FlagSet& flags, MqttOptions& options);
// Throws UsageError.
void finish_mqtt_options(MqttOptions& options, const std::string& source);

}  // namespace tidemark
