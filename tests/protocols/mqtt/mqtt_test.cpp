#include <gtest/gtest.h>

#include "protocols/mqtt/redeliveries.hpp"
#include "protocols/mqtt/topic_filters.hpp"

namespace tidemark::mqtt {
namespace {

using namespace std::string_literals;

TEST(MqttPackets, AMessageIsReadWhereverItIsCut) {
  const std::string payload(200, 'x');
  const std::string bytes = "\x3B\xCF\x01\x00\x03t/d\x01\x02"s + payload;
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    const auto packet = parse_packet(std::string_view(bytes).substr(0, size));
    ASSERT_EQ(packet.has_value(), size >= 10) << size;
    EXPECT_LT(packet.value_or(Packet()).payload.size(), payload.size());
  }
  const std::string with_next = bytes + "\xD0";
  const Packet packet = parse_packet(with_next).value_or(Packet());
  EXPECT_EQ(packet.topic, "t/d");
  EXPECT_EQ(packet.id, 258);
  EXPECT_EQ(packet.payload, payload);
  EXPECT_TRUE(packet.is_retained && packet.is_sent_again);
}

TEST(MqttPackets, WhatIsNotForASubscriberIsRefused) {
  for (const std::string& bytes :
       {"HTTP/1.1 400"s, "\x30\xFF\xFF\xFF\xFF\x01"s, "\x30\x03\x00\x09t"s, "\x30\x01\x00"s,
        "\x34\x05\x00\x01t\x00\x01"s, "\x32\x05\x00\x01t\x00\x00"s, "\x20\x01\x00"s}) {
    EXPECT_THROW(parse_packet(bytes), std::runtime_error) << testing::PrintToString(bytes);
  }
}

std::string device_of(const std::string& filter, std::string_view topic) {
  TopicFilters filters;
  filters.add(filter);
  return std::string(filters.device_of(topic).value_or("skipped"));
}

TEST(MqttTopics, AWildcardNamesTheDevice) {
  EXPECT_EQ(device_of("a/+/+/#", "a/b/c/d"), "b");
  EXPECT_EQ(device_of("a/#", "a/b/c"), "b/c");
  EXPECT_EQ(device_of("a/#", "a"), "");
  EXPECT_EQ(device_of("/+/", "/b/"), "b");
  EXPECT_EQ(device_of("a/b", "a/b"), "");
  EXPECT_EQ(device_of("$share/edges/a/+", "a/b"), "b");
  EXPECT_EQ(device_of("a/+", "a"), "");
  EXPECT_EQ(device_of("a/+", "a/b/"), "");
  EXPECT_EQ(device_of("a/b", "a/bc"), "");
  EXPECT_EQ(device_of("!a/+", "a/b"), "skipped");
  EXPECT_EQ(device_of("!a/b", "a/bc"), "");
}

constexpr std::uint64_t press = 77;
constexpr bool flagged = true;
constexpr bool timed = true;

TEST(MqttRedeliveries, AnIdFromTheLastTimeRoundIsForgotten) {
  Redeliveries redeliveries;
  for (std::uint64_t id = 1; id <= 0xFFFF; ++id) redeliveries.remember({press, id});
  redeliveries.begin_connection();
  EXPECT_TRUE(redeliveries.is_repeat({press, 0xFFFF}, flagged, !timed));
  EXPECT_FALSE(redeliveries.is_repeat({press, 1}, flagged, !timed));
}

TEST(MqttRedeliveries, ABrokerMayUseOneIdForEveryMessage) {
  Redeliveries redeliveries;
  redeliveries.remember({press, 1});
  redeliveries.begin_connection();
  EXPECT_TRUE(redeliveries.is_repeat({press, 1}, flagged, timed));
  EXPECT_FALSE(redeliveries.is_repeat({press, 1}, !flagged, timed));

  redeliveries.remember({press + 1, 1});
  redeliveries.begin_connection();
  EXPECT_FALSE(redeliveries.is_repeat({press, 1}, flagged, timed));
}

TEST(MqttRedeliveries, NothingOldFollowsSomethingNew) {
  Redeliveries redeliveries;
  redeliveries.remember({press, 2});
  redeliveries.begin_connection();
  EXPECT_FALSE(redeliveries.is_repeat({press + 1, 1}, !flagged, timed));
  EXPECT_FALSE(redeliveries.is_repeat({press, 2}, !flagged, timed));
}

}  // namespace
}  // namespace tidemark::mqtt
