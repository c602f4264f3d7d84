#include "protocols/tcp/line_connection.hpp"

#include <boost/asio/write.hpp>

#include "pipeline/log/sequencer.hpp"
#include "protocols/json/receipt_json.hpp"

namespace tidemark {
namespace {

constexpr std::size_t usual_buffer_bytes = 64 * KiB;
constexpr Duration shrink_after = 2s;
constexpr Duration pause_poll = 20ms;
// Beyond this, each connection waits for its last read to be stored, and leaves room for requests.
constexpr std::uint64_t read_ahead_bytes = 1 * MiB;

class LineConnection final : public Connection,
                             public std::enable_shared_from_this<LineConnection> {
 public:
  LineConnection(FrontEnd& front_end, Socket socket, ConnectionLimits& limits)
      : Connection(front_end.loop, std::move(socket), limits),
        front_end_(front_end),
        pause_(loop_.executor()) {}

  void read() {
    if (buffer_.free_space().empty() &&
        !buffer_.grow(front_end_.options.max_body_bytes + ReadBuffer::smallest_bytes)) {
      // Not for ever: those who hold the room may all be waiting for more.
      if (is_overdue(Steady::now()))
        return reply(error_json("there is no room for a line this long just now"));
      return pause([this] { read(); });
    }
    const auto space = buffer_.free_space();
    socket_.async_read_some(asio::buffer(space.data(), space.size()),
                            [self = shared_from_this()](ErrorCode error, std::size_t bytes) {
                              self->on_read(error, bytes);
                            });
  }

  void stop() override {
    if (!sender_is_done_) close();
  }

 private:
  void on_read(ErrorCode error, std::size_t bytes) {
    if (!socket_.is_open()) return;
    if (error == asio::error::operation_aborted) {
      on_deadline();
      return;
    }
    if (error && error != asio::error::eof) return;
    buffer_.commit(bytes);
    sender_is_done_ = error.failed();
    if (sender_is_done_ || front_end_.reader.may_advance(buffer_.text(), bytes)) {
      decode();
    } else {
      if (buffer_.text().size() == bytes) set_deadline(limits_.read_timeout);
      note_progress(bytes);
      read();
    }
  }

  // A quiet sender may stay for good, but not while it holds room that others may need.
  void on_deadline() {
    buffer_.shrink();
    const bool holds_room = buffer_.capacity() > ReadBuffer::smallest_bytes;
    const bool room_is_short = !limits_.buffers.has_room(limits_.buffers.limit_bytes() / 2);
    if (buffer_.capacity() > usual_buffer_bytes || (holds_room && room_is_short)) {
      return reply(error_json("timed out in the middle of a line"));
    }
    set_deadline(holds_room ? limits_.read_timeout : forever);
    read();
  }

  void decode() {
    Intake& intake = front_end_.streams;
    const HostTime now = HostTime::now();
    if (intake.inlet().hindrance() != Hindrance::none || !now.wall_is_set() ||
        loop_.is_stopping()) {
      pause([this] { decode(); });
      return;
    }
    BatchBuilder& builder = intake.builder();
    const auto start = builder.mark();
    const bool was_full = buffer_.free_space().empty();
    {
      const auto reserved = front_end_.reserve_for(buffer_.text().size());
      buffer_.erase(0,
                    front_end_.reader.read_stream(buffer_.text(), sender_is_done_, stream_,
                                                  {Origin::Kind::stream, now.wall, {}}, builder));
    }
    judge(builder.batch(), builder.events_since(start), now.wall, front_end_.options.time_limits,
          receipt_);
    if (!builder.events_since(start).empty()) {
      ++unstored_reads_;
      intake.await(
          [self = shared_from_this()](Hindrance hindrance) { self->on_stored(hindrance); });
    }

    if (buffer_.capacity() > usual_buffer_bytes) buffer_.shrink();
    if (was_full && buffer_.capacity() < usual_buffer_bytes)
      std::ignore = buffer_.grow(usual_buffer_bytes);
    go_on();
  }

  void on_stored(Hindrance hindrance) {
    --unstored_reads_;
    if (hindrance != Hindrance::none) close();
    if (awaits_storage_) go_on();
  }

  void go_on() {
    const bool has_room = front_end_.streams.inlet().in_flight_bytes() < read_ahead_bytes;
    awaits_storage_ = unstored_reads_ > 0 && (sender_is_done_ || stream_.has_more || !has_room);
    if (awaits_storage_ || !socket_.is_open()) return;
    if (stream_.has_more) {
      decode();
    } else if (sender_is_done_) {
      reply(to_json(receipt_));
    } else {
      set_deadline(buffer_.text().size() < ReadBuffer::smallest_bytes ? shrink_after
                                                                      : limits_.read_timeout);
      read();
    }
  }

  void reply(std::string line) {
    reply_ = std::move(line);
    set_deadline(limits_.read_timeout);
    asio::async_write(socket_, asio::buffer(reply_),
                      [self = shared_from_this()](ErrorCode, std::size_t) { self->close(); });
  }

  void pause(auto resume) {
    pause_.expires_after(pause_poll);
    pause_.async_wait([self = shared_from_this(), resume](ErrorCode) {
      if (self->socket_.is_open()) resume();
    });
  }

  FrontEnd& front_end_;
  Timer pause_;
  StreamState stream_;
  Receipt receipt_;
  std::string reply_;
  std::size_t unstored_reads_ = 0;
  bool sender_is_done_ = false;
  bool awaits_storage_ = false;
};

}  // namespace

void serve_lines(FrontEnd& front_end, Socket socket, ConnectionLimits& limits) {
  std::make_shared<LineConnection>(front_end, std::move(socket), limits)->read();
}

}  // namespace tidemark
