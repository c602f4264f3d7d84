#include "pipeline/runtime/shard_threads.hpp"

namespace tidemark {

ShardThreads::ShardThreads(ShardWorkers workers, Emit emit, std::function<void()> timers_changed)
    : emit_(std::move(emit)), timers_changed_(std::move(timers_changed)) {
  for (auto& worker : workers) {
    Lane& lane = lanes_.emplace_back();
    lane.worker = std::move(worker);
    lane.stats.set(lane.worker->shard().stats());
    lane.thread = start_thread("shard", [this, &lane] { run(lane); });
  }
}

void ShardThreads::dispatch(ShardInput input, Credits::Held credit) {
  const auto shared = std::make_shared<const Dispatched>(std::move(input), std::move(credit));
  ++dispatched_;
  for (Lane& lane : lanes_) lane.queue.push(shared);
}

bool ShardThreads::caught_up() const {
  return std::ranges::all_of(lanes_, [this](const Lane& lane) { return lane.done == dispatched_; });
}

void ShardThreads::finish() {
  for (Lane& lane : lanes_) lane.queue.push(nullptr);
  for (Lane& lane : lanes_) {
    if (lane.thread.joinable()) lane.thread.join();
  }
}

ShardStats ShardThreads::stats() const {
  ShardStats total;
  for (const Lane& lane : lanes_) total.merge(lane.stats.get());
  return total;
}

void ShardThreads::run(Lane& lane) {
  Duration next_timer = lane.stats.get().next_timer;
  while (true) {
    const auto next = lane.queue.pop();
    if (!next || !*next) {
      lane.worker->flush(emit_);
      if (next) return;
      lane.queue.doorbell.wait_until();
      continue;
    }
    lane.worker->process((*next)->input, emit_);
    const ShardStats stats = lane.worker->shard().stats();
    lane.stats.set(stats);
    ++lane.done;
    if (std::exchange(next_timer, stats.next_timer) != stats.next_timer) timers_changed_();
  }
}

}  // namespace tidemark
