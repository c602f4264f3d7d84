#include "pipeline/storage/checkpoint.hpp"

#include <fmt/format.h>

#include "pipeline/storage/compression.hpp"

namespace tidemark {
namespace {

// `visit` gets each intact frame and its kind, and returns whether to go on.
void scan(File& file, const auto& visit) {
  for (auto frame = find_frame(file, 0); frame; frame = find_frame(file, frame->end_offset())) {
    ByteReader reader(frame->payload);
    const auto kind = reader.read<PartKind>();
    if (!visit(*frame, kind, reader)) return;
  }
}

}  // namespace

CheckpointWriter::CheckpointWriter(Folder& folder, CheckpointHead head)
    : folder_(folder),
      head_(std::move(head)),
      file_(folder.create(unfinished_checkpoint_name, Caching::usual)) {
  write_head();
}

void CheckpointWriter::add(PartKind kind, std::string_view part, std::uint32_t devices) {
  if (file_) write(kind, compress(part), devices);
}

bool CheckpointWriter::commit(const PerStream<Position>& outbox_ends) {
  head_.outbox_ends = outbox_ends;
  head_.end = position_;
  write_head();
  // The first copy was written before these figures were known.
  const auto size = std::exchange(offset_, 0);
  position_ = {};
  write_head();
  offset_ = size;
  if (!file_) {
    folder_.remove(unfinished_checkpoint_name);
    return false;
  }
  file_->sync();
  file_->drop_cache();
  folder_.rename(unfinished_checkpoint_name, checkpoint_name);
  folder_.sync();
  return true;
}

void CheckpointWriter::write_head() {
  ByteWriter writer;
  CheckpointHead::stored_fields(head_, writer);
  write(PartKind::head, writer.take(), 0);
}

void CheckpointWriter::write(PartKind kind, std::string_view bytes, std::uint32_t devices) {
  if (!file_) return;
  const FrameLabel label{position_, devices};
  const auto offset = write_frame(*file_, offset_, label, std::array{bytes_of(kind), bytes});
  if (!offset) file_.reset();
  offset_ = offset.value_or(offset_);
  position_ = label.next();
}

std::optional<CheckpointHead> read_checkpoint_head(Folder& folder) {
  std::optional<CheckpointHead> head;
  if (const auto file = folder.open(checkpoint_name)) {
    scan(*file, [&](const Frame&, PartKind kind, ByteReader& reader) {
      if (kind == PartKind::head) CheckpointHead::stored_fields(head.emplace(), reader);
      return !head;
    });
  }
  return head;
}

void verify_checkpoint(Folder& folder, const CheckpointHead& head, const OnDamage& on_damage) {
  const auto file = folder.open(checkpoint_name);
  if (!file) return;
  Position expected;
  std::uint64_t offset = 0;
  const auto expect = [&](Position found, std::uint64_t found_at) {
    if (found.frames <= expected.frames) return;
    // The two copies of the head are frames, but losing one of them loses nothing.
    const auto parts =
        std::min(found.frames, head.end.frames) - std::max<std::uint64_t>(expected.frames, 1);
    const Position lost{parts, found.items - expected.items};
    on_damage({checkpoint_name, offset, found_at - offset, lost,
               parts == 0 ? "nothing was lost"
                          : fmt::format("lost the open windows of {} devices, and any ids of "
                                        "duplicates that were stored there",
                                        lost.items)});
  };
  scan(*file, [&](const Frame& frame, PartKind, ByteReader&) {
    expect(frame.position, frame.offset);
    expected = frame.next();
    offset = frame.end_offset();
    return true;
  });
  expect({head.end.frames + 1, head.end.items}, file->size());
}

void read_checkpoint_parts(Folder& folder,
                           const std::function<void(PartKind, std::string_view)>& visit) {
  const auto file = folder.open(checkpoint_name);
  if (!file) return;
  scan(*file, [&](const Frame&, PartKind kind, ByteReader& reader) {
    if (kind != PartKind::head) visit(kind, decompress(reader.rest()));
    return true;
  });
}

}  // namespace tidemark
