#include "pipeline/runtime/inlet.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t bytes_per_batch = 1 * KiB;  // Its containers, however little they hold.
// Enough to be worth a sync, however few sent it.
constexpr std::uint64_t full_group_bytes = 512 * KiB;

}  // namespace

void Inlet::submit(Submission submission) {
  submission.credit = credits_.take(submission.batch.size_bytes() + bytes_per_batch);
  waiting_senders_ += submission.senders;
  waiting_bytes_ += submission.batch.size_bytes();
  queue_.push_quietly(std::move(submission));
  if (has_gathered()) wake_sequencer();
}

std::optional<Submission> Inlet::pop() {
  auto submission = queue_.pop();
  if (!submission) return std::nullopt;
  waiting_senders_ -= submission->senders;
  waiting_bytes_ -= submission->batch.size_bytes();
  return submission;
}

void Inlet::gather(std::size_t senders, Steady::time_point deadline) {
  wanted_senders_ = senders;
  while (!has_gathered() && Steady::now() < deadline) queue_.doorbell.wait_until(deadline);
  wanted_senders_ = 0;
  // The round that follows must look at whatever the doorbell was rung for meanwhile.
  wake_sequencer();
}

void Inlet::wait_until(Steady::time_point deadline) { queue_.doorbell.wait_until(deadline); }

bool Inlet::has_gathered() const {
  return waiting_senders_ >= wanted_senders_ || waiting_bytes_ >= full_group_bytes;
}

}  // namespace tidemark
