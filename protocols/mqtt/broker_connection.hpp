#pragma once

#include <deque>
#include <functional>
#include <span>

#include "pipeline/host_time.hpp"
#include "protocols/mqtt/packets.hpp"
#include "protocols/net/client_stream.hpp"
#include "protocols/net/url.hpp"

namespace tidemark::mqtt {

// Files are read again for each connection, so that renewed ones take effect.
struct BrokerAccess {
  Url url;
  std::string client_id;
  ClientTls tls;
  std::function<Login()> login;  // Null for none. May throw std::runtime_error.
};

// Exchanges packets with a broker. Any failure throws std::runtime_error, and calls for `open`
// again. One thread owns it.
class BrokerConnection {
 public:
  BrokerConnection(BrokerAccess access, std::size_t largest_payload_bytes)
      : access_(std::move(access)), largest_payload_bytes_(largest_payload_bytes) {}

  // Whether the broker still had our session.
  bool open();
  void close() { stream_.close(); }
  // Returns once the broker has read all that was sent. Messages on their way will come again.
  void leave();

  void subscribe(const std::vector<std::string>& filters) {
    stream_.write(subscribe_packet(filters));
  }
  void acknowledge(std::span<const std::uint16_t> ids);
  // Acknowledgements that the broker may not have read. Its answer to a later ping shows that it
  // has.
  [[nodiscard]] std::uint64_t unconfirmed() const { return acknowledged_ - confirmed_; }

  // A packet lasts until the next is asked for, and its payload is padded for the JSON reader. Of a
  // payload that is too large only the start is kept.
  Packet wait_for_packet();
  std::optional<Packet> packet_at_hand();

  // For a caller who is not reading. A failure is left for the next call to find.
  void keep_alive();

  [[nodiscard]] const Url& url() const { return access_.url; }
  // From any thread: ends this and every later call.
  void cancel() { stream_.cancel(); }

 private:
  std::optional<Packet> take_buffered();
  void ping();
  bool fill(Duration wait);

  const BrokerAccess access_;
  const std::size_t largest_payload_bytes_;
  ClientStream stream_;
  std::string buffer_;
  std::size_t taken_bytes_ = 0;
  std::size_t bytes_to_skip_ = 0;
  Steady::time_point next_ping_;
  std::uint64_t acknowledged_ = 0;
  std::uint64_t confirmed_ = 0;
  std::deque<std::uint64_t> acknowledged_at_pings_;  // For each that is unanswered.
};

}  // namespace tidemark::mqtt
