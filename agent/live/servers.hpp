#pragma once

#include <deque>

#include "agent/admin/admin_handler.hpp"
#include "agent/live/agent_options.hpp"
#include "agent/live/credential_files.hpp"
#include "protocols/http/events_handler.hpp"
#include "protocols/net/listener.hpp"

namespace tidemark {

// The listeners, a front end for each receiver, any MQTT subscriber, and the admin port on a loop
// of its own.
class Servers {
 public:
  // Binds every port, and throws if it cannot. Connections wait until `start`.
  Servers(const AgentOptions& options, Pipeline& pipeline);
  ~Servers();

  // Before `start`, and after each reload.
  void use(const CredentialFiles& credentials);
  void start();
  // After this the pipeline can be stopped; the replies that it owes are still sent.
  void stop_reading();

  // Such as "http 127.0.0.1:8470, tcp 127.0.0.1:8471".
  [[nodiscard]] const std::string& addresses() const { return addresses_; }

 private:
  struct Receiver {
    Receiver(const AgentOptions& options, const ReadOptions& segment, Inlet& inlet,
             Credits& decoding)
        : front_end(options.reading, inlet, decoding),
          events(front_end, segment, options.security.allowed_origins) {}

    FrontEnd front_end;
    EventsHandler events;
  };

  void listen(const std::string& name, const std::optional<Address>& address,
              std::vector<Listener::Target> targets, ConnectionLimits& limits,
              Listener::Refusals refusals);

  const ReadOptions segment_reading_;
  ConnectionLimits limits_;
  ConnectionLimits admin_limits_;  // Its own, so that it still answers when the others are spent.
  Credits decoding_;
  std::deque<Receiver> receivers_;
  std::optional<mqtt::Subscriber> subscriber_;
  EventLoop admin_loop_;
  Observer observer_;
  AdminHandler admin_;
  const bool admin_is_exposed_;
  std::deque<Listener> listeners_;
  std::string addresses_;
};

}  // namespace tidemark
