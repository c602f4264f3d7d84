#include "pipeline/delivery/forwarder.hpp"

#include <fmt/format.h>

namespace tidemark {
namespace {

using Status = Outcome::Status;

constexpr int scouts_per_round = 8;

std::size_t next_line(std::string_view lines, std::size_t begin) {
  return lines.find('\n', begin) + 1;
}

std::string_view line_at(std::string_view lines, std::size_t begin) {
  return lines.substr(begin, next_line(lines, begin) - begin);
}

}  // namespace

Forwarder::Forwarder(Store& store, Stream stream, Destination& destination,
                     const OutputFormat& format, std::uint64_t seed)
    : store_(store),
      outbox_(store.outbox(stream)),
      parked_(store.parked(stream)),
      destination_(destination),
      format_(format),
      backoff_(seed),
      reader_(outbox_, outbox_.cursor().post, store.reporter()) {}

Forwarder::Step Forwarder::step(Time now) {
  if (post_.lines.empty() && !load_post()) return resend_parked();
  const std::size_t begin = outbox_.cursor().begin;
  if (sent_ahead_ == Place{post_.position.frames, begin}) {
    sent_ahead_.reset();
    advance_to(next_line(post_.lines, begin));
    return {};
  }

  const std::size_t end = choose_end();
  const Outcome outcome = send(post_, begin, end);
  if (outcome.status == Status::unavailable) return back_off(outcome);
  if (outcome.status != Status::delivered) return after_refusal(outcome, end, now);

  // A collector's size limit stays, so it is approached slowly. A bad record is soon behind.
  const std::size_t growth = size_was_refused_ ? span_bytes_ / 16 : span_bytes_;
  span_bytes_ = std::min(span_bytes_ + growth, unlimited_span);
  proven_before_ = std::max(proven_before_, refused_before_);
  advance_to(end);
  return {.delivered = true};
}

bool Forwarder::load_post() {
  auto post = reader_.next();
  const Position position = post ? post->position : reader_.position();
  if (position != outbox_.cursor().post) outbox_.move_cursor({position});
  if (post) post_ = std::move(*post);
  return post.has_value();
}

// The bounds are saved before the lines are sent, so that a retry repeats them, even after a crash.
std::size_t Forwarder::choose_end() {
  Outbox::Cursor cursor = outbox_.cursor();
  if (cursor.end > cursor.begin) return cursor.end;
  const std::string_view lines = post_.lines;
  std::size_t limit = std::min(lines.size(), cursor.begin + span_bytes_);
  if (sent_ahead_ && sent_ahead_->post == post_.position.frames) {
    limit = std::min(limit, sent_ahead_->offset);
  }
  const std::size_t end =
      std::max(next_line(lines, cursor.begin), lines.rfind('\n', limit - 1) + 1);
  if (cursor.begin > 0 || end < lines.size()) {
    cursor.end = static_cast<std::uint32_t>(end);
    outbox_.move_cursor(cursor);
  }
  return end;
}

Outcome Forwarder::send(const Post& post, std::size_t begin, std::size_t end) {
  const auto lines = std::string_view(post.lines).substr(begin, end - begin);
  Outcome outcome = destination_.send(
      lines, fmt::format("{:016x}-{}-{}-{}", post.checksum, post.position.frames, begin, end));
  if (outcome.status != Status::delivered) {
    ++counts_.failures;
    counts_.last_error = outcome.message;
    return outcome;
  }
  ++counts_.posts;
  counts_.lines += lines.size() == post.lines.size() ? post.next.items - post.position.items
                                                     : std::ranges::count(lines, '\n');
  backoff_.reset();
  // A parked pane that a later one has replaced must never be sent.
  for (std::size_t at = 0; at < lines.size() && parked_.count() > 0; at = next_line(lines, at)) {
    parked_.remove(format_.identify(line_at(lines, at)).text);
  }
  return outcome;
}

void Forwarder::advance_to(std::size_t offset) {
  scout_.reset();
  if (offset < post_.lines.size()) {
    outbox_.move_cursor({post_.position, static_cast<std::uint32_t>(offset)});
  } else {
    outbox_.move_cursor({post_.next});
    outbox_.recycle(std::exchange(post_, {}));
  }
}

Forwarder::Step Forwarder::after_refusal(const Outcome& outcome, std::size_t end, Time now) {
  const std::uint32_t begin = outbox_.cursor().begin;
  const std::uint64_t post = post_.position.frames;
  refused_before_ = std::max(refused_before_, {post, end});
  if (end > next_line(post_.lines, begin)) {
    span_bytes_ = (end - begin) / 2;
    size_was_refused_ = outcome.status == Status::too_large;
    outbox_.move_cursor({post_.position, begin});
    return {};
  }
  if (Place{post, begin} < proven_before_) return park(outcome, end, now);
  // The record is tried once more: the collector may only just have come back.
  if (scout_succeeds(end)) return {};
  Step step = back_off(outcome);
  step.wants_lines = !scout_;
  return step;
}

Forwarder::Step Forwarder::park(const Outcome& outcome, std::size_t end, Time now) {
  const auto line = line_at(post_.lines, outbox_.cursor().begin);
  if (!parked_.park(format_.identify(line).text, {now, outcome.message, std::string(line)})) {
    return back_off({Status::unavailable,
                     outcome.message + ", and parked records have used up their share of the disk; "
                                       "see `tidemark state parked`"});
  }
  // One success vouches for one record, or for all before the record that was sent ahead.
  proven_before_ = sent_ahead_.value_or(Place{});
  size_was_refused_ = false;
  advance_to(end);
  return {.parked = outcome.message};
}

bool Forwarder::scout_succeeds(std::size_t after) {
  if (!scout_)
    scout_.emplace(Outbox::Reader(outbox_, post_.next, [](const Damage&) {}), post_, after);
  for (int attempt = 0; attempt < scouts_per_round; ++attempt) {
    // Ever longer strides get past a long run of bad records.
    if (!scout_->find_line((std::size_t{1} << attempt) - 1, format_)) {
      scout_.reset();
      return false;
    }
    const Place place{scout_->post.position.frames, scout_->offset};
    scout_->offset = next_line(scout_->post.lines, place.offset);
    const Status status = send(scout_->post, place.offset, scout_->offset).status;
    if (status == Status::unavailable) return false;
    if (status == Status::delivered) {
      sent_ahead_ = proven_before_ = place;
      return true;
    }
  }
  return false;
}

// Stops at a line that may be sent out of turn, `skip` such lines on, or at the last there is.
bool Forwarder::Scout::find_line(std::size_t skip, const OutputFormat& format) {
  std::optional<std::size_t> found;
  while (true) {
    for (; offset < post.lines.size(); offset = next_line(post.lines, offset)) {
      if (format.identify(line_at(post.lines, offset)).revises) continue;
      found = offset;
      if (skip-- == 0) return true;
    }
    if (found) {
      offset = *found;
      return true;
    }
    auto next = reader.next();
    if (!next) return false;
    post = std::move(*next);
    offset = 0;
  }
}

// Runs only while the outbox is empty, so every pane that replaces a parked one has been seen.
Forwarder::Step Forwarder::resend_parked() {
  if (resending_.empty()) {
    if (!parked_.resend_requested()) return {.wait = forever, .wants_lines = true};
    resending_ = parked_.files();
  }
  if (!resending_.empty()) {
    const std::string& file = resending_.back();
    if (const auto record = parked_.read(file, store_.reporter())) {
      const Outcome outcome =
          send({{}, {.items = 1}, hash_of(record->line), record->line}, 0, record->line.size());
      if (outcome.status == Status::unavailable) return back_off(outcome);
    } else {
      parked_.remove_file(file);
    }
    resending_.pop_back();
  }
  if (resending_.empty()) parked_.finish_resend();
  return {};
}

Forwarder::Step Forwarder::back_off(const Outcome& outcome) {
  return {.wait = backoff_.next(outcome.retry_after), .trouble = outcome.message};
}

}  // namespace tidemark
