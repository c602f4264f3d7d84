#include "pipeline/log/store_writer.hpp"

namespace tidemark {

void StoreWriter::expect_lanes(std::uint32_t lanes) {
  lanes_ = lanes;
  for (const Stream stream : all_streams) posts_[stream].progress = store_.progress(stream, lanes);
}

bool StoreWriter::write(const ShardOutput& output) {
  return std::visit([this](const auto& item) { return take(item); }, output);
}

bool StoreWriter::take(const ResultLines& block) {
  OpenPost& post = posts_[block.stream];
  if (post.lines.size() + block.lines.size() > largest_post_bytes_ && !store_post(block.stream)) {
    return false;
  }
  if (post.count == 0) post.lines.reserve(largest_post_bytes_);
  post.lines += block.lines;
  post.count += block.count;
  post.progress[block.shard] = block.through;
  return true;
}

bool StoreWriter::store_post(Stream stream) {
  OpenPost& post = posts_[stream];
  if (post.count == 0) return true;
  Outbox& outbox = store_.outbox(stream);
  // With nothing left to deliver, waiting would free no room.
  const auto room = outbox.waiting_lines() == 0 ? std::numeric_limits<std::uint64_t>::max()
                                                : store_.room_for_results();
  const auto stored_bytes = outbox.append(post.lines, post.count, post.progress, room);
  if (!stored_bytes) return false;

  post.count = 0;
  events_.post_stored(stream, *stored_bytes);
  return true;
}

bool StoreWriter::take(const SavedState& state) {
  if (!checkpoint_) checkpoint_.emplace(store_.folder(), state.marker->head);
  if (state.part) {
    checkpoint_->add(PartKind::shard, state.part->bytes, state.part->groups);
    store_.unfinished_checkpoint_bytes = checkpoint_->size_bytes();
  } else if (lanes_saved_ + 1 < lanes_) {
    ++lanes_saved_;
  } else {
    if (!store_post(Stream::results) || !store_post(Stream::side)) return false;
    end_checkpoint(*checkpoint_, *state.marker);
  }
  return true;
}

void StoreWriter::end_checkpoint(CheckpointWriter& checkpoint, const CheckpointMarker& marker) {
  for (const auto& part : marker.request_keys) checkpoint.add(PartKind::request_keys, part, 0);
  if (marker.lookup) checkpoint.add(PartKind::lookup, marker.lookup->save(), 0);
  PerStream<Position> outbox_ends{};
  for (const Stream stream : all_streams) outbox_ends[stream] = store_.outbox(stream).log().end();
  const bool committed = checkpoint.commit(outbox_ends);
  if (committed) {
    ++checkpoints_committed_;
    store_.checkpoint_bytes = checkpoint.size_bytes();
    store_.journal().log().trim_before(marker.head.journal.frames);
  }
  store_.unfinished_checkpoint_bytes = 0;
  checkpoint_.reset();
  lanes_saved_ = 0;
  events_.checkpoint_ended(committed);
}

}  // namespace tidemark
