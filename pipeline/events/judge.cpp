#include "pipeline/events/judge.hpp"

#include <fmt/format.h>

#include "pipeline/text.hpp"

namespace tidemark {
namespace {

Reason judge_time(const Event& event, Time arrival, const TimeLimits& limits) {
  if (event.time - arrival > limits.max_future) return Reason::future;
  if (arrival - event.time > limits.max_offline && event.kind != Event::Kind::promise) {
    return Reason::too_old;
  }
  return Reason::none;
}

// A promise cannot be moved: it would then promise what its device never did.
void stamp_bad_time(Event& event, Time arrival) {
  if (event.set_aside == Reason::invalid || event.kind == Event::Kind::promise) return;
  event.time = arrival;
  event.stamped = true;
  event.set_aside = Reason::none;
}

std::string explain(const Batch& batch, const Event& event, Time arrival) {
  if (event.set_aside == Reason::invalid) return std::string(batch.text(event.name));
  return fmt::format(
      "the time {} is more than {} the arrival at {}", describe(event.time),
      event.set_aside == Reason::future ? "--max-future after" : "--max-offline before",
      describe(arrival));
}

void count_set_aside(const Batch& batch, const Event& event, Time arrival, Receipt& receipt) {
  if (receipt.errors.size() < Receipt::most_errors) {
    receipt.errors.push_back(
        {receipt.accepted + receipt.set_aside, event.set_aside, explain(batch, event, arrival)});
  }
  ++receipt.set_aside;
  if (event.set_aside == Reason::invalid) ++receipt.invalid;
}

}  // namespace

void judge(const Batch& batch, std::span<Event> events, Time arrival, const TimeLimits& limits,
           Receipt& receipt) {
  Reason record_verdict = Reason::none;
  for (Event& event : events) {
    if (event.describes_record()) continue;
    if (event.stamped) event.time = arrival;
    if (event.role == Event::Role::continues_record) event.set_aside = record_verdict;
    if (event.set_aside == Reason::none) event.set_aside = judge_time(event, arrival, limits);
    if (event.set_aside != Reason::none && limits.stamps_bad_times) stamp_bad_time(event, arrival);
    if (event.role != Event::Role::opens_record) continue;

    record_verdict = event.set_aside;
    if (record_verdict == Reason::none) {
      ++receipt.accepted;
      receipt.stamped += event.stamped ? 1 : 0;
    } else {
      count_set_aside(batch, event, arrival, receipt);
    }
  }
}

}  // namespace tidemark
