#include "protocols/mqtt/broker_connection.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "pipeline/bytes.hpp"
#include "protocols/json/padding.hpp"

namespace tidemark::mqtt {
namespace {

constexpr std::uint16_t keep_alive_seconds = 60;
constexpr Duration ping_interval = 20s;
constexpr Duration longest_silence = 2 * ping_interval;
constexpr Duration longest_farewell = 5s;
constexpr std::uint64_t acknowledgements_per_ping = 512;
constexpr std::size_t usual_buffer_bytes = 256 * KiB;
// Of a payload that is too large. It is more than any packet but a message has.
constexpr std::size_t kept_bytes = KiB;

void check_accepted(char return_code) {
  constexpr std::array<const char*, 5> refusals{
      "it does not speak MQTT 3.1.1", "it refuses this --mqtt-client-id", "it is unavailable",
      "it refuses the user name or password", "it does not authorize this client"};
  if (return_code == 0) return;
  const auto index = static_cast<unsigned char>(return_code) - 1U;
  throw std::runtime_error(index < refusals.size() ? refusals.at(index) : "it refuses to connect");
}

}  // namespace

bool BrokerConnection::open() {
  buffer_.clear();
  taken_bytes_ = bytes_to_skip_ = 0;
  acknowledged_ = confirmed_ = 0;
  acknowledged_at_pings_.clear();
  const auto login = access_.login ? std::optional(access_.login()) : std::nullopt;
  stream_.connect(access_.url.address);
  if (access_.url.uses_tls) stream_.start_tls(*access_.tls.load(), access_.url.address.host);
  stream_.write(connect_packet(access_.client_id, login, keep_alive_seconds));
  next_ping_ = Steady::now() + ping_interval;
  const Packet answer = wait_for_packet();
  if (answer.type != Packet::Type::connack) throw std::runtime_error("its answer is not MQTT");
  check_accepted(answer.payload[1]);
  return (answer.payload[0] & 1) != 0;
}

void BrokerConnection::leave() {
  stream_.write(disconnect_packet);
  try {
    while (!stream_.read(longest_farewell).empty()) {
    }
  } catch (const std::runtime_error&) {
    return;  // It hung up, as it should.
  }
}

void BrokerConnection::acknowledge(std::span<const std::uint16_t> ids) {
  std::string packets;
  for (const std::uint16_t id : ids) packets += acknowledgement_packet(id);
  stream_.write(packets);
  acknowledged_ += ids.size();
  const auto asked = acknowledged_at_pings_.empty() ? confirmed_ : acknowledged_at_pings_.back();
  if (acknowledged_ - asked >= acknowledgements_per_ping) ping();
}

Packet BrokerConnection::wait_for_packet() {
  auto last_heard = Steady::now();
  while (true) {
    keep_alive();
    if (const auto packet = take_buffered()) return *packet;
    if (fill(std::chrono::ceil<Duration>(next_ping_ - Steady::now()))) last_heard = Steady::now();
    if (Steady::now() - last_heard >= longest_silence)
      throw std::runtime_error("it does not answer");
  }
}

std::optional<Packet> BrokerConnection::packet_at_hand() {
  auto packet = take_buffered();
  while (!packet && fill(0ms)) packet = take_buffered();
  return packet;
}

void BrokerConnection::keep_alive() {
  if (Steady::now() < next_ping_) return;
  try {
    ping();
  } catch (const std::runtime_error&) {
    return;
  }
}

void BrokerConnection::ping() {
  next_ping_ = Steady::now() + ping_interval;
  acknowledged_at_pings_.push_back(acknowledged_);
  stream_.write(ping_packet);
}

std::optional<Packet> BrokerConnection::take_buffered() {
  auto packet = parse_packet(std::string_view(buffer_).substr(taken_bytes_));
  if (!packet) return std::nullopt;
  const bool is_too_large = packet->payload_bytes > std::max(largest_payload_bytes_, kept_bytes);
  if (packet->payload.size() < (is_too_large ? kept_bytes : packet->payload_bytes))
    return std::nullopt;
  taken_bytes_ += packet->head_bytes + packet->payload.size();
  bytes_to_skip_ = packet->payload_bytes - packet->payload.size();
  if (is_too_large) packet->payload = packet->payload.substr(0, kept_bytes);
  if (packet->type == Packet::Type::pingresp && !acknowledged_at_pings_.empty()) {
    confirmed_ = acknowledged_at_pings_.front();
    acknowledged_at_pings_.pop_front();
  }
  return packet;
}

bool BrokerConnection::fill(Duration wait) {
  if (taken_bytes_ > 0) {
    buffer_.erase(0, std::exchange(taken_bytes_, 0));
    if (buffer_.capacity() > usual_buffer_bytes) buffer_.shrink_to_fit();
  }
  const std::string_view bytes = stream_.read(wait);
  const std::size_t skipped = std::min(bytes_to_skip_, bytes.size());
  bytes_to_skip_ -= skipped;
  buffer_.append(bytes.substr(skipped)).append(padding_bytes, ' ');
  buffer_.resize(buffer_.size() - padding_bytes);
  return !bytes.empty();
}

}  // namespace tidemark::mqtt
