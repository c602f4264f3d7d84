#include "protocols/tcp/line_connection.hpp"

#include "pipeline/host_time.hpp"
#include "protocols/json/receipt_json.hpp"
#include "protocols/net/decoding_room.hpp"
#include "protocols/security/token_table.hpp"
#include "protocols/tcp/opening_line.hpp"

namespace tidemark {
namespace {

constexpr std::size_t usual_buffer_bytes = 64 * KiB;
// For one turn. Fewer reads mean fewer acknowledgements too.
constexpr std::size_t busy_buffer_bytes = 128 * KiB;
constexpr Duration shrink_after = 2s;
constexpr Duration pause_poll = 20ms;
// Beyond this, each connection waits for its last read to be stored, and leaves room for requests.
constexpr std::uint64_t read_ahead_bytes = 1 * MiB;
constexpr std::string_view opening_line_wanted =
    R"(the connection must open with the line {"token":"..."})";
constexpr std::string_view token_withdrawn = "the token has been withdrawn";

class LineConnection final : public Connection {
 public:
  LineConnection(FrontEnd& front_end, Peer peer, ConnectionLimits& limits)
      : Connection(front_end.loop, std::move(peer), limits), front_end_(front_end) {
    if (tls_) sender_.certificate = tls_->client();
  }

  void begin() {
    loop_.idlers.join(*this);
    if (needs_token()) set_deadline(limits_.read_timeout);
    read();
  }

  void stop() override {
    if (!sender_is_done_) close();
  }

  void check_credentials() override {
    Connection::check_credentials();
    if (sender_.token) sender_.token = loop_.credentials().tokens->find(sender_.token->digest);
    // The next sweep interrupts the read.
    if (has_lost_token() && !sender_is_done_ && reply_.empty()) set_deadline(0ms);
  }

 private:
  [[nodiscard]] bool needs_token() const { return loop_.credentials().tokens && !sender_.token; }
  [[nodiscard]] bool has_lost_token() const { return has_opened_ && needs_token(); }

  void read() {
    if (has_lost_token()) return refuse(Verdict::unauthorized, token_withdrawn);
    if (buffer_.free_space().empty() &&
        !buffer_.grow(front_end_.options.max_body_bytes + ReadBuffer::smallest_bytes)) {
      // Not for ever: those who hold the room may all be waiting for more.
      if (is_overdue(Steady::now()))
        return refuse(Verdict::unavailable, "there is no room for a line this long just now");
      return pause(pause_poll, [this] { read(); });
    }
    read_some([this](ErrorCode error, std::size_t bytes) { on_read(error, bytes); });
  }

  void on_read(ErrorCode error, std::size_t bytes) {
    if (error == asio::error::operation_aborted) {
      on_deadline();
      return;
    }
    // Half a TLS record has found no room. The rest of it will give that room back.
    if (error == asio::error::no_buffer_space && has_opened_)
      return pause(pause_poll, [this] { is_overdue(Steady::now()) ? on_deadline() : read(); });
    if (error && error != asio::error::eof) return;
    held_record_at_deadline_ = false;
    buffer_.commit(bytes);
    sender_is_done_ = error.failed();
    if (!has_opened_ && !open()) return;
    if (sender_is_done_ ||
        front_end_.reader.may_advance(buffer_.text(), std::min(bytes, buffer_.text().size()))) {
      decode();
    } else {
      if (buffer_.text().size() == bytes) set_deadline(limits_.read_timeout);
      note_progress(bytes);
      read();
    }
  }

  // Takes the opening line out, even if no token is asked for: it must not pass for a record.
  bool open() {
    const auto line =
        read_opening_line(buffer_.text(), sender_is_done_ || buffer_.free_space().empty());
    if (!line) {
      read();
      return false;
    }
    // Any web page can make a browser send one, and its headers may hold secrets.
    if (opens_http_request(buffer_.text())) {
      refuse(Verdict::invalid, "this port takes JSON lines; send HTTP to the --http port");
      return false;
    }
    buffer_.erase(0, line->size);
    if (needs_token()) sender_.token = loop_.credentials().tokens->find(digest_of(line->token));
    if (needs_token()) {
      refuse(Verdict::unauthorized, line->size > 0 ? "the token is wrong" : opening_line_wanted);
      return false;
    }
    if (!limits_.streams.has_room(1)) {
      refuse(Verdict::unavailable, "the agent has too many TCP connections");
      return false;
    }
    place_among_streams_ = limits_.streams.take(1);
    loop_.idlers.leave(*this);
    set_deadline(limits_.read_timeout);
    front_end_.counts.add(Protocol::tcp, Verdict::accepted);
    return has_opened_ = true;
  }

  // A quiet sender may stay for good, but not while it holds room that others may need.
  void on_deadline() {
    if (!has_opened_) return refuse(Verdict::unauthorized, opening_line_wanted);
    if (has_lost_token()) return refuse(Verdict::unauthorized, token_withdrawn);
    buffer_.shrink();
    // A TLS record may have begun only just now, so it has until the next deadline.
    const bool holds_record = tls_ && tls_->has_input();
    const bool record_is_stalled =
        std::exchange(held_record_at_deadline_, holds_record) && holds_record;
    const bool holds_room = buffer_.has_grown() || record_is_stalled;
    const bool room_is_short = !limits_.buffers.has_room(limits_.buffers.limit_bytes() / 2);
    if (buffer_.capacity() > usual_buffer_bytes || (holds_room && room_is_short)) {
      return refuse(Verdict::invalid, "timed out in the middle of a line");
    }
    set_deadline(holds_room || holds_record ? limits_.read_timeout : forever);
    read();
  }

  void decode() {
    if (has_lost_token()) return refuse(Verdict::unauthorized, token_withdrawn);
    Intake& intake = front_end_.streams;
    const HostTime now = HostTime::now();
    if (intake.inlet().hindrance() != Hindrance::none || !now.wall_is_set() ||
        loop_.is_stopping()) {
      pause(pause_poll, [this] { decode(); });
      return;
    }
    BatchBuilder& builder = intake.builder();
    const auto start = builder.mark();
    const Origin origin{.kind = Origin::Kind::stream, .now = now.wall, .sender = sender_.if_tied()};
    sender_is_busy_ = buffer_.free_space().empty();
    {
      const auto reserved = reserve_to_decode(front_end_.decoding, buffer_.text().size());
      buffer_.erase(0, front_end_.reader.read_stream(buffer_.text(), sender_is_done_, stream_,
                                                     origin, builder));
    }
    const std::uint64_t invalid_before = receipt_.invalid;
    judge(builder.batch(), builder.events_since(start), now.wall, front_end_.options.time_limits,
          receipt_);
    if (receipt_.invalid > invalid_before)
      hide_tokens(builder.batch(), builder.events_since(start));
    if (!builder.events_since(start).empty()) {
      ++unstored_reads_;
      intake.await(
          [self = shared_from_this(), this](Hindrance hindrance) { on_stored(hindrance); });
    }

    if (!tls_ || buffer_.capacity() > usual_buffer_bytes) buffer_.shrink();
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
      sender_is_busy_ ? take_turn([this] { read_much(); }) : read();
    }
  }

  // Its large buffer is given back in the same turn, so all busy senders share one that is warm.
  void read_much() {
    const std::size_t wanted = tls_ ? usual_buffer_bytes : busy_buffer_bytes;
    while (buffer_.capacity() < wanted && buffer_.grow(wanted)) {
    }
    if (tls_) return read();
    ErrorCode error;
    const auto space = buffer_.free_space();
    const std::size_t bytes = socket_.read_some(asio::buffer(space.data(), space.size()), error);
    if (bytes > 0 || (error && error != asio::error::would_block)) return on_read(error, bytes);
    buffer_.shrink();
    read();
  }

  void refuse(Verdict verdict, std::string_view why) {
    front_end_.counts.add(Protocol::tcp, verdict);
    reply(error_json(why));
  }

  void reply(std::string line) {
    reply_ = std::move(line);
    write_all(reply_, [this](ErrorCode, std::size_t) { hang_up(); });
  }

  FrontEnd& front_end_;
  Sender sender_;
  StreamState stream_;
  Receipt receipt_;
  std::string reply_;
  Credits::Held place_among_streams_;
  std::size_t unstored_reads_ = 0;
  bool has_opened_ = false;      // Past where the opening line would be.
  bool sender_is_busy_ = false;  // Its last read filled the buffer.
  bool sender_is_done_ = false;
  bool awaits_storage_ = false;
  bool held_record_at_deadline_ = false;
};

}  // namespace

void serve_lines(FrontEnd& front_end, Peer peer, ConnectionLimits& limits) {
  std::make_shared<LineConnection>(front_end, std::move(peer), limits)->begin();
}

}  // namespace tidemark
