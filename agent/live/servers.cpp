#include "agent/live/servers.hpp"

#include "protocols/http/http_connection.hpp"
#include "protocols/json/receipt_json.hpp"
#include "protocols/tcp/line_connection.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t most_admin_connections = 32;
constexpr std::string_view too_many = "the agent has too many connections";
constexpr std::string_view needs_tls = "this port speaks only TLS";

std::string last_words(const Response& response) {
  std::string text;
  response.append_to(text, false);
  return text;
}

}  // namespace

Servers::Servers(const AgentOptions& options, Pipeline& pipeline)
    : segment_reading_(with_preset(options.reading, "segment")),
      limits_(options.most_connections, options.buffer_bytes, options.read_timeout),
      admin_limits_(most_admin_connections, 2 * MiB, options.read_timeout),
      decoding_(options.decoding_bytes),
      observer_(options, pipeline, subscriber_, limits_.connections),
      admin_(pipeline, observer_, admin_loop_, options.admin),
      admin_is_exposed_(options.admin && !options.admin->is_loopback()) {
  if (const MqttOptions& mqtt = options.mqtt; mqtt.is_on)
    subscriber_.emplace(mqtt.broker, mqtt.topics, options.reading, pipeline.inlet(), decoding_);
  std::vector<Listener::Target> http;
  std::vector<Listener::Target> tcp;
  for (auto left = options.front_ends; left > 0; --left) {
    Receiver& receiver =
        receivers_.emplace_back(options, segment_reading_, pipeline.inlet(), decoding_);
    FrontEnd& front_end = receiver.front_end;
    http.push_back({&front_end.loop, [&](Peer peer) {
                      serve_http(front_end.loop, std::move(peer), limits_, receiver.events,
                                 front_end.options.max_body_bytes);
                    }});
    tcp.push_back(
        {&front_end.loop, [&](Peer peer) { serve_lines(front_end, std::move(peer), limits_); }});
  }
  const Listener::Target admin{
      &admin_loop_,
      [this](Peer peer) { serve_http(admin_loop_, std::move(peer), admin_limits_, admin_, KiB); }};

  const Listener::Refusals in_http{last_words(Response::unavailable(too_many)),
                                   last_words(Response::error(400, needs_tls))};
  listen("http", options.http, std::move(http), limits_, in_http);
  listen("tcp", options.tcp, std::move(tcp), limits_,
         {error_json(too_many), error_json(needs_tls)});
  listen("admin", options.admin, {admin}, admin_limits_, in_http);
}

Servers::~Servers() {
  for (Receiver& receiver : receivers_) receiver.front_end.loop.finish();
  admin_loop_.finish();
}

void Servers::listen(const std::string& name, const std::optional<Address>& address,
                     std::vector<Listener::Target> targets, ConnectionLimits& limits,
                     Listener::Refusals refusals) {
  if (!address) return;
  const Listener& listener = listeners_.emplace_back("--" + name, *address, std::move(targets),
                                                     limits, std::move(refusals));
  addresses_ += (addresses_.empty() ? "" : ", ") + name + " " + listener.address().text();
}

void Servers::use(const CredentialFiles& credentials) {
  for (Receiver& receiver : receivers_)
    receiver.front_end.loop.set_credentials(credentials.for_senders());
  if (admin_is_exposed_) admin_loop_.set_credentials(credentials.for_admin());
}

void Servers::start() {
  for (Receiver& receiver : receivers_) receiver.front_end.loop.start("front end");
  if (subscriber_) subscriber_->start();
  admin_loop_.start("admin");
}

void Servers::stop_reading() {
  for (Receiver& receiver : receivers_) receiver.front_end.loop.stop_reading();
  if (subscriber_) subscriber_->stop();
  admin_loop_.stop_reading();
}

}  // namespace tidemark
