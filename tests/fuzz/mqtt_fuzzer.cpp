#include <stdexcept>

#include "protocols/mqtt/packets.hpp"
#include "protocols/mqtt/topic_filters.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace tidemark::test {
namespace {

void check_packet(std::string_view bytes, const mqtt::TopicFilters& filters) {
  const auto packet = mqtt::parse_packet(bytes);
  if (!packet) return;
  require(packet->head_bytes + packet->payload.size() <= bytes.size() &&
              packet->payload.size() <= packet->payload_bytes,
          "a packet lies within what has arrived");
  require(!mqtt::parse_packet(bytes.substr(0, packet->head_bytes - 1)),
          "a packet waits for all of its head");
  require(packet->topic.find(filters.device_of(packet->topic).value_or("")) != std::string::npos,
          "a device is a part of its topic");
}

}  // namespace

// The input is a topic filter, and then what a broker sends.
void fuzz(std::string_view input) {
  const std::size_t filter_bytes = take_byte(input) % 32;
  const std::string_view filter = input.substr(0, filter_bytes);
  mqtt::TopicFilters filters;
  try {
    filters.add(std::string(filter));
  } catch (const std::invalid_argument&) {
    filters.add("#");
  }
  try {
    check_packet(input.substr(filter.size()), filters);
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()).find("MQTT") != std::string::npos,
            "a refusal names its cause");
  }
}

}  // namespace tidemark::test
