#include "agent/live/servers.hpp"

#include "agent/host.hpp"
#include "protocols/http/http_connection.hpp"
#include "protocols/json/receipt_json.hpp"
#include "protocols/tcp/line_connection.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t most_admin_connections = 32;
constexpr std::string_view too_many = "the agent has too many connections";

}  // namespace

Servers::Servers(const AgentOptions& options, Pipeline& pipeline)
    : limits_(options.most_connections, options.buffer_bytes, options.read_timeout),
      admin_limits_(most_admin_connections, MiB, options.read_timeout),
      decoding_(options.decoding_bytes),
      admin_(pipeline) {
  std::vector<Listener::Target> http;
  std::vector<Listener::Target> tcp;
  for (auto left = usable_cores(); left > 0; --left) {
    Core& core = cores_.emplace_back(options.reading, pipeline.inlet(), decoding_);
    FrontEnd& front_end = core.front_end;
    http.push_back({&front_end.loop, [&](Socket socket) {
                      serve_http(front_end.loop, std::move(socket), limits_, core.events,
                                 front_end.options.max_body_bytes);
                    }});
    tcp.push_back({&front_end.loop,
                   [&](Socket socket) { serve_lines(front_end, std::move(socket), limits_); }});
  }
  const Listener::Target admin{&admin_loop_, [this](Socket socket) {
                                 serve_http(admin_loop_, std::move(socket), admin_limits_, admin_,
                                            KiB);
                               }};

  std::string unavailable;
  Response::unavailable(too_many).append_to(unavailable, false);
  listen("http", options.http, std::move(http), limits_, unavailable);
  listen("tcp", options.tcp, std::move(tcp), limits_, error_json(too_many));
  listen("admin", options.admin, {admin}, admin_limits_, unavailable);
}

Servers::~Servers() {
  for (Core& core : cores_) core.front_end.loop.finish();
  admin_loop_.finish();
}

void Servers::listen(const std::string& name, const std::optional<Address>& address,
                     std::vector<Listener::Target> targets, ConnectionLimits& limits,
                     std::string farewell) {
  if (!address) return;
  const Listener& listener = listeners_.emplace_back("--" + name, *address, std::move(targets),
                                                     limits, std::move(farewell));
  addresses_ += (addresses_.empty() ? "" : ", ") + name + " " + listener.address().text();
}

void Servers::start() {
  for (Core& core : cores_) core.front_end.loop.start("front end");
  admin_loop_.start("admin");
}

void Servers::stop_reading() {
  for (Core& core : cores_) core.front_end.loop.stop_reading();
  admin_loop_.stop_reading();
}

}  // namespace tidemark
