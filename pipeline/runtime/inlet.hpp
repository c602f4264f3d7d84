#pragma once

#include <functional>

#include "pipeline/events/batch.hpp"
#include "pipeline/query/lookup_table.hpp"
#include "pipeline/runtime/credits.hpp"
#include "pipeline/runtime/queue.hpp"
#include "pipeline/runtime/request_counts.hpp"

namespace tidemark {

// Why uploads are turned away for now.
enum class Hindrance : std::uint8_t { none, recovering, clock_unset, disk_full, busy, stopping };

constexpr std::string_view describe(Hindrance hindrance) {
  constexpr std::array<std::string_view, 6> texts{"ready",
                                                  "the agent is recovering its state",
                                                  "the host's clock is not set",
                                                  "the disk, or --max-disk, is full",
                                                  "the agent has too much in hand",
                                                  "the agent is stopping"};
  return texts.at(static_cast<std::size_t>(hindrance));
}

struct Submission {
  Batch batch;
  std::size_t senders = 0;
  // Its senders cannot be told to try again, so it waits for room instead of being refused.
  bool waits_for_room = false;
  // Called once, from the sequencer's thread: with `none` if it is stored, else nothing was kept.
  std::function<void(Hindrance)> done;
  std::shared_ptr<const LookupTable> lookup;  // In place of a batch.
  Credits::Held credit;
};

// Where the front ends hand batches to the sequencer.
class Inlet {
 public:
  explicit Inlet(std::uint64_t in_flight_bytes) : credits_(in_flight_bytes) {}

  // For any thread.
  [[nodiscard]] Hindrance hindrance() const {
    const Hindrance lasting = lasting_hindrance;
    return lasting == Hindrance::none && !credits_.has_room() ? Hindrance::busy : lasting;
  }
  [[nodiscard]] std::uint64_t in_flight_bytes() const { return credits_.used_bytes(); }
  void submit(Submission submission);
  void wake_sequencer() { queue_.doorbell.ring(); }

  // For the sequencer's.
  std::optional<Submission> pop();
  [[nodiscard]] std::size_t waiting_senders() const { return waiting_senders_; }
  // Sleeps until that many senders wait, or the deadline comes.
  void gather(std::size_t senders, Steady::time_point deadline);
  void wait_until(Steady::time_point deadline);

  std::atomic<Hindrance> lasting_hindrance = Hindrance::recovering;
  // Oldest first. Set before the hindrance stops being `recovering`.
  std::vector<RequestKey> recovered_deliveries;
  RequestCounts requests;

 private:
  [[nodiscard]] bool has_gathered() const;

  Credits credits_;
  Queue<Submission> queue_;
  std::atomic<std::size_t> waiting_senders_ = 0;
  std::atomic<std::size_t> waiting_bytes_ = 0;
  std::atomic<std::size_t> wanted_senders_ = 0;
};

}  // namespace tidemark
