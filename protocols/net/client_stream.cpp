#include "protocols/net/client_stream.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <optional>

#include "pipeline/bytes.hpp"

namespace tidemark {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using ErrorCode = boost::system::error_code;

constexpr Duration connect_timeout = 10s;
constexpr std::size_t read_bytes = 16 * KiB;

// An operation that has been started, and how it ended.
struct Operation {
  bool is_pending = false;
  ErrorCode error;
  std::size_t bytes = 0;

  auto begin() {
    is_pending = true;
    return [this](ErrorCode result, std::size_t count = 0) { *this = {false, result, count}; };
  }

  void check() const {
    if (error == asio::error::eof || error == asio::ssl::error::stream_truncated)
      throw std::runtime_error("the other side closed the connection");
    if (error) throw std::runtime_error(error.message());
  }
};

}  // namespace

class ClientStream::State {
 public:
  // Whether the operation ended in time.
  bool run(const Operation& awaited, Duration wait) {
    const auto deadline = std::chrono::steady_clock::now() + wait;
    io.restart();
    io.poll();
    while (awaited.is_pending && io.run_one_until(deadline) > 0) {
    }
    return !awaited.is_pending;
  }

  void finish(Duration timeout) {
    if (!run(operation, timeout)) {
      close();
      operation.error = asio::error::timed_out;
    }
    operation.check();
  }

  void abort() {
    ErrorCode ignored;
    resolver.cancel();
    std::ignore = socket.close(ignored);
  }

  void close() {
    abort();
    io.restart();
    io.run();
    has_unread = false;
    tls.reset();
  }

  void check_not_cancelled() const {
    if (is_cancelled) throw std::runtime_error("the agent is stopping");
  }

  asio::io_context io{1};
  tcp::resolver resolver{io};
  tcp::socket socket{io};
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
  Operation operation;
  Operation reading;  // It stays under way when a wait for it ends.
  bool has_unread = false;
  bool is_cancelled = false;
  std::array<char, read_bytes> received{};
};

ClientStream::ClientStream() : state_(std::make_unique<State>()) {}
ClientStream::~ClientStream() = default;

void ClientStream::connect(const Address& address) {
  State& state = *state_;
  state.close();
  state.check_not_cancelled();
  tcp::resolver::results_type endpoints;
  state.resolver.async_resolve(
      address.host, std::to_string(address.port),
      [&endpoints, done = state.operation.begin()](ErrorCode error, auto found) {
        endpoints = std::move(found);
        done(error);
      });
  state.finish(connect_timeout);
  state.check_not_cancelled();
  asio::async_connect(
      state.socket, endpoints,
      [done = state.operation.begin()](ErrorCode error, const tcp::endpoint&) { done(error); });
  state.finish(connect_timeout);
  state.socket.set_option(tcp::no_delay(true));
}

void ClientStream::start_tls(SSL_CTX& context, const std::string& host) {
  State& state = *state_;
  auto& tls = state.tls.emplace(state.socket, SSL_new(&context));
  SSL* const ssl = tls.native_handle();
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) != 1 &&
      (SSL_set1_host(ssl, host.c_str()) != 1 || SSL_set_tlsext_host_name(ssl, host.c_str()) != 1)) {
    throw std::runtime_error("TLS cannot check a certificate against this host name");
  }
  tls.async_handshake(asio::ssl::stream_base::client, state.operation.begin());
  try {
    state.finish(connect_timeout);
  } catch (const std::runtime_error& error) {
    const long verdict = state.tls ? SSL_get_verify_result(ssl) : X509_V_OK;
    if (verdict == X509_V_OK) throw std::runtime_error(std::string("TLS failed: ") + error.what());
    throw std::runtime_error(std::string("its certificate cannot be trusted: ") +
                             X509_verify_cert_error_string(verdict));
  }
}

void ClientStream::write(std::string_view bytes) {
  State& state = *state_;
  while (!bytes.empty()) {
    if (state.tls) {
      state.tls->async_write_some(asio::buffer(bytes), state.operation.begin());
    } else {
      state.socket.async_write_some(asio::buffer(bytes), state.operation.begin());
    }
    state.finish(stall_timeout);
    bytes.remove_prefix(state.operation.bytes);
  }
}

std::string_view ClientStream::read(Duration wait) {
  State& state = *state_;
  if (!std::exchange(state.has_unread, true)) {
    if (state.tls) {
      state.tls->async_read_some(asio::buffer(state.received), state.reading.begin());
    } else {
      state.socket.async_read_some(asio::buffer(state.received), state.reading.begin());
    }
  }
  if (!state.run(state.reading, wait)) return {};
  state.has_unread = false;
  state.check_not_cancelled();
  state.reading.check();
  return {state.received.data(), state.reading.bytes};
}

bool ClientStream::is_open() const { return state_->socket.is_open(); }

void ClientStream::close() { state_->close(); }

void ClientStream::cancel() {
  asio::post(state_->io, [&state = *state_] {
    state.is_cancelled = true;
    state.abort();
  });
}

}  // namespace tidemark
