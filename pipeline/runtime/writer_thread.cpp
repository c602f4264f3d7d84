#include "pipeline/runtime/writer_thread.hpp"

namespace tidemark {
namespace {

constexpr Duration room_poll = 100ms;

std::uint64_t size_of(const ShardOutput& output) {
  if (const auto* block = std::get_if<ResultLines>(&output)) return block->lines.capacity();
  const auto& part = std::get<SavedState>(output).part;
  return part ? part->bytes.capacity() : 0;
}

}  // namespace

void WriterThread::start() {
  thread_ = start_thread("writer", [this] { run(); });
}

void WriterThread::push(ShardOutput output) {
  auto credit = credits_.wait_and_take(size_of(output));
  queue_.push({std::move(output), std::move(credit)});
}

void WriterThread::ask_for_lines(Stream stream) {
  if (!streams_[stream].asked.exchange(true)) queue_.doorbell.ring();
}

void WriterThread::finish() {
  finishing_ = true;
  queue_.doorbell.ring();
  if (thread_.joinable()) thread_.join();
}

void WriterThread::run() {
  while (true) {
    pulse_.beat();
    const bool finishing = finishing_;
    const auto item = queue_.pop();
    if (item) retry_for_room([&] { return writer_.write(item->output); });
    const auto next_due = store_due_posts(finishing && !item);
    if (item) continue;
    pulse_.rest();
    if (finishing) return;
    queue_.doorbell.wait_until(next_due);
  }
}

Steady::time_point WriterThread::store_due_posts(bool finishing) {
  const auto now = Steady::now();
  auto next_due = Steady::time_point::max();
  for (const Stream stream : all_streams) {
    Waiting& waiting = streams_[stream];
    const auto lines = writer_.waiting_lines(stream);
    const auto before = waiting.lines.exchange(lines);
    if (before == 0 || lines < before) waiting.since = now;
    if (lines == 0 || !(waiting.asked || finishing)) continue;
    if (now < waiting.since + linger_ && !finishing) {
      next_due = std::min(next_due, waiting.since + linger_);
      continue;
    }
    waiting.asked = false;
    retry_for_room([&] { return writer_.store_post(stream); });
    waiting.lines = 0;
  }
  return next_due;
}

void WriterThread::retry_for_room(const std::function<bool()>& write) {
  while (!gave_up_ && !write()) {
    gave_up_ = !waits_for_room_;
    lacks_room_ = has_lacked_room_ = true;
    pulse_.beat();
    std::this_thread::sleep_for(room_poll);
  }
  lacks_room_ = false;
}

}  // namespace tidemark
