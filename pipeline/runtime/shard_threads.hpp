#pragma once

#include <deque>
#include <future>

#include "pipeline/log/shard_worker.hpp"
#include "pipeline/runtime/credits.hpp"
#include "pipeline/runtime/pulse.hpp"
#include "pipeline/runtime/queue.hpp"
#include "pipeline/runtime/thread.hpp"

namespace tidemark {

// Runs each shard on a thread of its own. All see the same batches, and pick out their devices.
class ShardThreads {
 public:
  // `emit` and `timers_changed` are called from the shards' threads.
  ShardThreads(ShardWorkers workers, Emit emit, std::function<void()> timers_changed);
  ~ShardThreads() { finish(); }

  // From one thread. The credit goes back when the last shard is done with the input.
  void dispatch(ShardInput input, Credits::Held credit = {}) {
    enqueue(std::move(input), std::move(credit));
    wake();
  }
  // The same in two steps, so that many inputs cost one waking.
  void enqueue(ShardInput input, Credits::Held credit);
  void wake();
  [[nodiscard]] bool caught_up() const;
  // Waits until all that this thread dispatched is done.
  void finish();

  [[nodiscard]] ShardStats stats() const;

  // From one thread. Each lane answers between two batches, ahead of those that wait. One that is
  // held up is waited for only once, and leaves the answer incomplete.
  using Question = std::function<Sightings(Lookout&)>;
  Sightings ask(const Question& question);

  // From one thread: whether some lane has had work for that long, and has not moved.
  [[nodiscard]] bool is_stuck(Duration patience);

 private:
  struct Dispatched {
    ShardInput input;
    Credits::Held credit;
  };
  struct LaneThread {
    std::unique_ptr<ShardWorker> worker;
    Queue<std::shared_ptr<const Dispatched>> queue;  // Null ends the thread.
    Published<ShardStats> stats;
    std::atomic<std::uint64_t> done = 0;
    Pulse pulse;
    std::packaged_task<Sightings(Lookout&)> question;  // The lane's, from when it is asked.
    std::atomic<bool> is_asked = false;
    std::future<Sightings> answer;
    std::jthread thread;
  };

  void run(LaneThread& lane);

  const Emit emit_;
  const std::function<void()> timers_changed_;
  std::deque<LaneThread> lanes_;
  std::atomic<std::uint64_t> dispatched_ = 0;
};

}  // namespace tidemark
