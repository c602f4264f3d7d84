#pragma once

#include "pipeline/runtime/inlet.hpp"
#include "pipeline/runtime/thread.hpp"
#include "protocols/mqtt/broker_connection.hpp"
#include "protocols/mqtt/inbox.hpp"

namespace tidemark::mqtt {

// A thread that takes a broker's messages into the log, and reconnects for as long as it takes.
//
// It has one batch in hand at a time, and acknowledges it once it is on disk. While the agent is
// hindered it only pings, so messages wait at the broker.
class Subscriber {
 public:
  Subscriber(BrokerAccess access, TopicFilters filters, const ReadOptions& options, Inlet& inlet,
             Credits& decoding);
  ~Subscriber() { stop(); }

  void start();
  // Returns once it will submit nothing more.
  void stop();

  // From any thread. Empty while it is subscribed to every filter.
  [[nodiscard]] std::string trouble() const { return trouble_.get(); }

 private:
  struct Stopped {};

  void run();
  void serve_until_failure();
  void serve_connection();
  void handle(const Packet& packet);
  void note_subscribed(std::string_view granted);
  std::vector<std::uint16_t> store();
  void wait_while_hindered();
  void pause(Duration wait);
  void report(const std::string& trouble);

  Inlet& inlet_;
  BrokerConnection broker_;
  Inbox inbox_;
  Published<std::string> trouble_;
  Doorbell doorbell_;
  std::atomic<bool> stopping_ = false;
  std::jthread thread_;
};

}  // namespace tidemark::mqtt
