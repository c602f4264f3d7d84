#include "protocols/mqtt/packets.hpp"

#include <stdexcept>

namespace tidemark::mqtt {
namespace {

constexpr std::size_t longest_fixed_header = 5;
constexpr std::size_t largest_control_bytes = 0xFFFF;
constexpr unsigned length_continues = 0x80;

void require(bool is_valid) {
  if (!is_valid) throw std::runtime_error("what it sent is not MQTT 3.1.1 at QoS 0 or 1");
}

unsigned byte_at(std::string_view bytes, std::size_t at) {
  return static_cast<unsigned char>(bytes[at]);
}

std::uint16_t number_at(std::string_view bytes, std::size_t at) {
  return static_cast<std::uint16_t>(byte_at(bytes, at) << 8 | byte_at(bytes, at + 1));
}

std::string number(std::size_t value) {
  return {static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string text(const std::string& value) { return number(value.size()) + value; }

std::string packet(char first_byte, const std::string& body) {
  std::string header(1, first_byte);
  std::size_t length = body.size();
  for (; length >= length_continues; length >>= 7)
    header += static_cast<char>(length | length_continues);
  return header + static_cast<char>(length) + body;
}

// Returns how many bytes of the body precede the payload, or nothing if they have not all come.
std::optional<std::size_t> parse_publish(unsigned flags, std::string_view body,
                                         std::size_t body_bytes, Packet& packet) {
  const unsigned qos = flags >> 1 & 3;
  require(qos <= 1 && body_bytes >= 2);
  if (body.size() < 2) return std::nullopt;
  const std::size_t topic_end = 2 + number_at(body, 0);
  const std::size_t end = topic_end + (qos == 1 ? 2 : 0);
  require(end <= body_bytes);
  if (body.size() < end) return std::nullopt;
  packet.topic = body.substr(2, topic_end - 2);
  if (qos == 1) packet.id = number_at(body, topic_end);
  require(qos == 0 || packet.id != 0);
  packet.is_retained = (flags & 1) != 0;
  packet.is_sent_again = (flags & 8) != 0;
  return end;
}

}  // namespace

std::optional<Packet> parse_packet(std::string_view bytes) {
  using Type = Packet::Type;
  std::size_t at = 1;
  std::size_t body_bytes = 0;
  for (bool continues = true; continues; ++at) {
    require(at < longest_fixed_header);
    if (at >= bytes.size()) return std::nullopt;
    body_bytes |= std::size_t{byte_at(bytes, at) & ~length_continues} << 7 * (at - 1);
    continues = (byte_at(bytes, at) & length_continues) != 0;
  }

  Packet packet{.type = static_cast<Type>(byte_at(bytes, 0) >> 4)};
  const std::string_view body = bytes.substr(at, body_bytes);
  std::optional<std::size_t> before_payload = 0;
  if (packet.type == Type::publish) {
    before_payload = parse_publish(byte_at(bytes, 0), body, body_bytes, packet);
  } else if (packet.type == Type::suback) {
    require(body_bytes > 2 && body_bytes <= largest_control_bytes);
    before_payload = 2;
  } else {
    require((packet.type == Type::connack && body_bytes == 2) ||
            (packet.type == Type::pingresp && body_bytes == 0));
  }
  if (!before_payload || body.size() < *before_payload) return std::nullopt;
  packet.head_bytes = at + *before_payload;
  packet.payload_bytes = body_bytes - *before_payload;
  packet.payload = body.substr(*before_payload);
  return packet;
}

std::string connect_packet(const std::string& client_id, const std::optional<Login>& login,
                           std::uint16_t keep_alive_seconds) {
  constexpr char version = 4;
  constexpr unsigned has_user = 0x80;
  constexpr unsigned has_password = 0x40;
  unsigned flags = 0;
  std::string payload = text(client_id);
  if (login) {
    flags |= has_user;
    payload += text(login->user);
    if (login->password) {
      flags |= has_password;
      payload += text(*login->password);
    }
  }
  return packet('\x10', text("MQTT") + version + static_cast<char>(flags) +
                            number(keep_alive_seconds) + payload);
}

std::string subscribe_packet(const std::vector<std::string>& filters) {
  constexpr char qos = 1;
  std::string body = number(1);
  for (const std::string& filter : filters) body += text(filter) + qos;
  return packet('\x82', body);
}

std::string acknowledgement_packet(std::uint16_t id) { return packet('\x40', number(id)); }

}  // namespace tidemark::mqtt
