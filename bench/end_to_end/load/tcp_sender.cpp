#include "bench/end_to_end/load/tcp_sender.hpp"

#include <boost/asio/read_until.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/write.hpp>
#include <span>
#include <string>
#include <string_view>

#include "bench/end_to_end/load/network.hpp"

namespace tidemark::load {
namespace {

Task write_all(Socket socket, std::span<const std::string_view> uploads, std::size_t& written) {
  for (const std::string_view upload : uploads) {
    co_await asio::async_write(socket, asio::buffer(upload), use_awaitable);
    ++written;
  }
  socket.shutdown(Socket::shutdown_send);

  // Tidemark answers with a line once all is on disk. The peers just close.
  std::string reply;
  boost::system::error_code error;
  co_await asio::async_read_until(socket, asio::dynamic_buffer(reply), '\n',
                                  asio::redirect_error(use_awaitable, error));
  if (error && error != asio::error::eof) throw boost::system::system_error(error);
}

}  // namespace

void stream(const Traffic& traffic, std::uint16_t port) {
  // With no reply to each upload, only keeping a sender to one connection keeps its order.
  const auto streams = traffic.streams(connection_count);
  std::size_t written = 0;
  asio::io_context context(1);
  for (const auto& uploads : streams) {
    spawn(context, write_all(connect(context, port), uploads, written));
  }
  run_while_advancing(context, written);
}

}  // namespace tidemark::load
