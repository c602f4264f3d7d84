#pragma once

#include "pipeline/log/store_writer.hpp"
#include "pipeline/runtime/credits.hpp"
#include "pipeline/runtime/pulse.hpp"
#include "pipeline/runtime/queue.hpp"
#include "pipeline/runtime/thread.hpp"

namespace tidemark {

// Runs the store writer. A post that is not full is stored only when its forwarder asks for lines,
// so an outage leaves few large posts rather than many small ones.
class WriterThread {
 public:
  WriterThread(StoreWriter& writer, Duration linger) : writer_(writer), linger_(linger) {}
  ~WriterThread() { finish(); }

  // The writer belongs to this thread from here on.
  void start();

  // From the shards. Blocks while too much is waiting, as when the disk is full.
  void push(ShardOutput output);
  void ask_for_lines(Stream stream);

  // From now on, what finds no room is dropped: the journal yields it again at the next start.
  void stop_waiting_for_room() { waits_for_room_ = false; }
  // After the last `push`.
  void finish();

  [[nodiscard]] std::uint64_t waiting_lines(Stream stream) const { return streams_[stream].lines; }

  // For one thread. Each looks back to its last call.
  [[nodiscard]] bool is_stuck(Duration patience) { return pulse_.is_stuck(patience); }
  [[nodiscard]] bool has_lacked_room() { return has_lacked_room_.exchange(false) || lacks_room_; }

 private:
  struct Item {
    ShardOutput output;
    Credits::Held credit;
  };
  struct Waiting {
    std::atomic<bool> asked = false;
    std::atomic<std::uint64_t> lines = 0;
    Steady::time_point since;
  };

  void run();
  Steady::time_point store_due_posts(bool finishing);
  void retry_for_room(const std::function<bool()>& write);

  StoreWriter& writer_;
  const Duration linger_;
  Credits credits_{1 * MiB};
  Queue<Item> queue_;
  PerStream<Waiting> streams_{};
  std::atomic<bool> waits_for_room_ = true;
  std::atomic<bool> finishing_ = false;
  Pulse pulse_;
  std::atomic<bool> lacks_room_ = false;
  std::atomic<bool> has_lacked_room_ = false;
  bool gave_up_ = false;
  std::jthread thread_;
};

}  // namespace tidemark
