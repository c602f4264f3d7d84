#pragma once

#include "pipeline/query/rules.hpp"
#include "pipeline/storage/outbox.hpp"

// A checkpoint is the state that the journal's entries up to some point have built. All their
// results are in an outbox before it takes the place of the last one. Its items are devices.
namespace tidemark {

inline const std::string checkpoint_name = "checkpoint";
inline const std::string unfinished_checkpoint_name = "checkpoint.new";

// The first frame, and again the last, so that no one damaged place takes it.
struct CheckpointHead {
  Rules rules;
  Position journal;  // Where recovery goes on.
  Clock clock;
  PerStream<Position> outbox_ends{};
  Position end;  // Of the parts.

  static void stored_fields(auto& head, auto& archive) {
    Rules::stored_fields(head.rules, archive);
    archive(head.journal, head.clock, head.outbox_ends, head.end);
  }
};

enum class PartKind : std::uint8_t { head, shard, request_keys, lookup };

// A failure for lack of room is remembered, and shows in `commit`.
class CheckpointWriter {
 public:
  CheckpointWriter(Folder& folder, CheckpointHead head);

  void add(PartKind kind, std::string_view part, std::uint32_t devices);
  // False, with the unfinished file removed, if the disk was too full.
  [[nodiscard]] bool commit(const PerStream<Position>& outbox_ends);

  [[nodiscard]] std::uint64_t size_bytes() const { return offset_; }

 private:
  void write(PartKind kind, std::string_view bytes, std::uint32_t devices);
  void write_head();

  Folder& folder_;
  CheckpointHead head_;
  std::unique_ptr<File> file_;  // Null once a write has failed.
  Position position_;
  std::uint64_t offset_ = 0;
};

// Nothing if there is no checkpoint, or both copies of its head are damaged.
std::optional<CheckpointHead> read_checkpoint_head(Folder& folder);

// Reports what is missing from the checkpoint that `head` describes.
void verify_checkpoint(Folder& folder, const CheckpointHead& head, const OnDamage& on_damage);

// Visits every intact part.
void read_checkpoint_parts(Folder& folder,
                           const std::function<void(PartKind, std::string_view)>& visit);

}  // namespace tidemark
