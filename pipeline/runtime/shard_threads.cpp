#include "pipeline/runtime/shard_threads.hpp"

namespace tidemark {
namespace {

constexpr Duration longest_wait_for_answer = 1s;

}  // namespace

ShardThreads::ShardThreads(ShardWorkers workers, Emit emit, std::function<void()> timers_changed)
    : emit_(std::move(emit)), timers_changed_(std::move(timers_changed)) {
  for (auto& worker : workers) {
    LaneThread& lane = lanes_.emplace_back();
    lane.worker = std::move(worker);
    lane.stats.set(lane.worker->lane().stats());
    lane.thread = start_thread("shard", [this, &lane] { run(lane); });
  }
}

void ShardThreads::enqueue(ShardInput input, Credits::Held credit) {
  const auto shared = std::make_shared<const Dispatched>(std::move(input), std::move(credit));
  ++dispatched_;
  for (LaneThread& lane : lanes_) lane.queue.push_quietly(shared);
}

void ShardThreads::wake() {
  for (LaneThread& lane : lanes_) lane.queue.doorbell.ring();
}

bool ShardThreads::caught_up() const {
  return std::ranges::all_of(lanes_,
                             [this](const LaneThread& lane) { return lane.done == dispatched_; });
}

void ShardThreads::finish() {
  for (LaneThread& lane : lanes_) lane.queue.push(nullptr);
  for (LaneThread& lane : lanes_) {
    if (lane.thread.joinable()) lane.thread.join();
  }
}

ShardStats ShardThreads::stats() const {
  ShardStats total;
  for (const LaneThread& lane : lanes_) total.merge(lane.stats.get());
  return total;
}

Sightings ShardThreads::ask(const Question& question) {
  std::vector<LaneThread*> asked;
  for (LaneThread& lane : lanes_) {
    if (lane.answer.valid() && lane.answer.wait_for(0s) != std::future_status::ready) continue;
    lane.question = decltype(lane.question)(question);
    lane.answer = lane.question.get_future();
    lane.is_asked = true;
    lane.queue.doorbell.ring();
    asked.push_back(&lane);
  }
  Sightings all{.is_complete = asked.size() == lanes_.size()};
  const auto deadline = Steady::now() + longest_wait_for_answer;
  for (LaneThread* lane : asked) {
    const bool has_answered = lane->answer.wait_until(deadline) == std::future_status::ready;
    all.merge(has_answered ? lane->answer.get() : Sightings{.is_complete = false});
  }
  all.put_in_order();
  return all;
}

bool ShardThreads::is_stuck(Duration patience) {
  bool any = false;
  for (LaneThread& lane : lanes_)
    any = lane.pulse.is_stuck(patience, lane.done != dispatched_) || any;
  return any;
}

void ShardThreads::run(LaneThread& lane) {
  const Emit emit = [&](ShardOutput output) {
    emit_(std::move(output));
    lane.pulse.beat();
  };
  Duration next_timer = lane.stats.get().next_timer;
  while (true) {
    lane.pulse.beat();
    if (lane.is_asked) {
      lane.is_asked = false;
      std::exchange(lane.question, {})(lane.worker->lane().lookout());
    }
    const auto next = lane.queue.pop();
    if (!next || !*next) {
      lane.worker->flush(emit);
      lane.pulse.rest();
      if (next) return;
      lane.queue.doorbell.wait_until();
      continue;
    }
    lane.worker->process((*next)->input, emit);
    const ShardStats stats = lane.worker->lane().stats();
    lane.stats.set(stats);
    ++lane.done;
    if (std::exchange(next_timer, stats.next_timer) != stats.next_timer) timers_changed_();
  }
}

}  // namespace tidemark
