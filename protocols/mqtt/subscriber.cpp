#include "protocols/mqtt/subscriber.hpp"

#include <future>

#include "pipeline/delivery/backoff.hpp"
#include "pipeline/host_time.hpp"
#include "pipeline/runtime/limited_log.hpp"

namespace tidemark::mqtt {
namespace {

constexpr std::string_view usable_grants("\0\1", 2);  // QoS 0 and 1.
constexpr Duration hindrance_poll = 20ms;
constexpr Duration store_poll = 500ms;
// A broker's queue for an absent client is short, so it is not left waiting as a collector is.
constexpr Duration longest_reconnect_wait = 5s;
// Two clients with one id throw each other out at once, and must not do so in a tight loop.
constexpr Duration lasting_connection = 15s;
constexpr std::uint64_t most_unconfirmed = KeyedUpload::most_deliveries_kept - Inbox::most_messages;

}  // namespace

Subscriber::Subscriber(BrokerAccess access, TopicFilters filters, const ReadOptions& options,
                       Inlet& inlet, Credits& decoding)
    : inlet_(inlet),
      broker_(std::move(access), options.max_body_bytes),
      inbox_(options, std::move(filters), decoding) {
  trouble_.set("not connected yet");
}

void Subscriber::start() {
  thread_ = start_thread("mqtt", [this] {
    try {
      run();
    } catch (const Stopped&) {
      broker_.close();
    }
  });
}

void Subscriber::stop() {
  if (!thread_.joinable()) return;
  stopping_ = true;
  doorbell_.ring();
  broker_.cancel();
  thread_.join();
}

void Subscriber::run() {
  while (inlet_.lasting_hindrance == Hindrance::recovering) pause(hindrance_poll);
  for (const RequestKey& key : inlet_.recovered_deliveries) inbox_.redeliveries().remember(key);
  Backoff backoff{std::random_device()()};
  while (true) {
    const auto began = Steady::now();
    serve_until_failure();
    store();  // What has come is kept, as the broker may have lost it.
    if (Steady::now() - began > lasting_connection) backoff.reset();
    pause(std::min(backoff.next(), longest_reconnect_wait));
  }
}

void Subscriber::serve_until_failure() {
  try {
    while (true) serve_connection();
  } catch (const std::runtime_error& error) {
    if (!stopping_) report(error.what());
  }
  broker_.close();
}

// A redelivery can be recognized only while its key is kept. Mosquitto 2.0.11 pours out a backlog
// far ahead of the acknowledgements that it has read, with its answers to pings behind it all. Then
// the only way to let it catch up is to leave and come back.
void Subscriber::serve_connection() {
  if (!broker_.open()) {
    inbox_.add_new_session();
    store();
  }
  inbox_.redeliveries().begin_connection();
  broker_.subscribe(inbox_.filters().subscriptions());
  while (broker_.unconfirmed() <= most_unconfirmed) {
    std::optional<Packet> packet = broker_.wait_for_packet();
    wait_while_hindered();
    for (; packet; packet = inbox_.is_full() ? std::nullopt : broker_.packet_at_hand())
      handle(*packet);
    broker_.acknowledge(store());
  }
  broker_.leave();
}

void Subscriber::handle(const Packet& packet) {
  if (packet.type == Packet::Type::publish)
    inlet_.requests.add(Protocol::mqtt, inbox_.add(packet, HostTime::now().wall));
  if (packet.type == Packet::Type::suback) note_subscribed(packet.payload);
}

void Subscriber::note_subscribed(std::string_view granted) {
  inbox_.redeliveries().note_subscribed();
  const auto& filters = inbox_.filters().subscriptions();
  if (const auto refused = granted.find_first_not_of(usable_grants); refused < filters.size()) {
    report("it refuses the subscription to " + filters[refused]);
    return;
  }
  if (trouble().empty()) return;
  trouble_.set({});
  // Messages still flow, and some brokers can do no better, so this is no lasting trouble.
  if (const auto lossy = granted.find('\0'); lossy < filters.size()) {
    limited_log().warn("broker", "subscribed to {}, but only at QoS 0 for {}: messages can be lost",
                       broker_.url().text(), filters[lossy]);
  } else {
    limited_log().info("broker", "subscribed to {}", broker_.url().text());
  }
}

// Returns the packet ids that may now be acknowledged.
std::vector<std::uint16_t> Subscriber::store() {
  auto [batch, ids] = inbox_.take();
  if (batch.events.empty() && batch.keyed_uploads.empty()) return ids;
  const auto promise = std::make_shared<std::promise<Hindrance>>();
  auto outcome = promise->get_future();
  inlet_.submit({.batch = std::move(batch),
                 .senders = 1,
                 .waits_for_room = true,
                 .done = [promise](Hindrance hindrance) { promise->set_value(hindrance); }});
  while (outcome.wait_for(store_poll) == std::future_status::timeout) pause(0ms);
  if (outcome.get() != Hindrance::none) throw Stopped();
  return ids;
}

void Subscriber::wait_while_hindered() {
  while (inlet_.hindrance() != Hindrance::none || !HostTime::now().wall_is_set())
    pause(hindrance_poll);
}

void Subscriber::pause(Duration wait) {
  if (!stopping_) doorbell_.wait_until(Steady::now() + wait);
  if (stopping_) throw Stopped();
  broker_.keep_alive();
}

void Subscriber::report(const std::string& trouble) {
  if (trouble != trouble_.get())
    limited_log().warn("broker",
                       "trouble with the broker {}: {}. The agent keeps trying; check the broker "
                       "and the --mqtt flags",
                       broker_.url().text(), trouble);
  trouble_.set(trouble);
}

}  // namespace tidemark::mqtt
