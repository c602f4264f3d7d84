#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocols/net/login.hpp"

// The part of MQTT 3.1.1 that a subscriber at QoS 1 needs. libmosquitto would hide the DUP flag,
// hold a message of any size in memory, and send its acknowledgements along with any ping.
namespace tidemark::mqtt {

struct Packet {
  enum class Type : std::uint8_t { connack = 2, publish = 3, suback = 9, pingresp = 13 };

  Type type{};
  std::size_t head_bytes = 0;
  std::size_t payload_bytes = 0;
  std::string_view payload;  // As much of it as has arrived.

  // Of a `publish`.
  std::string_view topic;
  std::uint16_t id = 0;  // Zero at QoS 0, which has no acknowledgement.
  bool is_retained = false;
  bool is_sent_again = false;
};

// Nothing until all that precedes the payload is there. Throws std::runtime_error.
std::optional<Packet> parse_packet(std::string_view bytes);

// Asks for a session that outlasts the connection.
std::string connect_packet(const std::string& client_id, const std::optional<Login>& login,
                           std::uint16_t keep_alive_seconds);
std::string subscribe_packet(const std::vector<std::string>& filters);
std::string acknowledgement_packet(std::uint16_t id);
inline constexpr std::string_view disconnect_packet{"\xE0\x00", 2};
inline constexpr std::string_view ping_packet{"\xC0\x00", 2};

}  // namespace tidemark::mqtt
