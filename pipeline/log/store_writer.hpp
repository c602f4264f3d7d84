#pragma once

#include "pipeline/log/messages.hpp"
#include "pipeline/storage/store.hpp"

namespace tidemark {

// Puts what the shards produce on disk: lines into posts in the outboxes, state into checkpoints.
// Lines that wait here are safe, as the journal that yields them is trimmed only after they are
// stored. One thread owns it.
class StoreWriter {
 public:
  struct Events {
    std::function<void(Stream, std::uint64_t stored_bytes)> post_stored;
    std::function<void(bool committed)> checkpoint_ended;
  };

  StoreWriter(Store& store, std::size_t largest_post_bytes, Events events)
      : store_(store), largest_post_bytes_(largest_post_bytes), events_(std::move(events)) {}

  // Sets how many lanes write here, while no lines wait.
  void expect_lanes(std::uint32_t lanes);

  // These return false, to be called again later, if there is no room on disk.
  [[nodiscard]] bool write(const ShardOutput& output);
  [[nodiscard]] bool store_post(Stream stream);

  [[nodiscard]] std::uint64_t checkpoints_committed() const { return checkpoints_committed_; }
  [[nodiscard]] std::uint32_t waiting_lines(Stream stream) const { return posts_[stream].count; }

 private:
  struct OpenPost {
    std::string lines;
    std::uint32_t count = 0;
    std::vector<Progress> progress;
  };

  bool take(const ResultLines& block);
  bool take(const SavedState& state);
  void end_checkpoint(CheckpointWriter& checkpoint, const CheckpointMarker& marker);

  Store& store_;
  const std::size_t largest_post_bytes_;
  const Events events_;
  PerStream<OpenPost> posts_{};
  std::optional<CheckpointWriter> checkpoint_;
  std::uint32_t lanes_ = 0;
  std::uint32_t lanes_saved_ = 0;
  std::uint64_t checkpoints_committed_ = 0;
};

}  // namespace tidemark
