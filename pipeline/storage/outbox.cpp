#include "pipeline/storage/outbox.hpp"

#include <fmt/format.h>

#include "pipeline/storage/compression.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t posts_that_are_no_backlog = 4;

std::string file_name_of(Stream stream) { return stream == Stream::results ? "outbox" : "side"; }

}  // namespace

Outbox::Outbox(Folder& folder, Stream stream, Access access, std::uint64_t segment_bytes,
               Position known_end)
    : cursor_(folder, file_name_of(stream) + ".cursor", access),
      log_(folder, file_name_of(stream), access, segment_bytes,
           std::max(known_end, cursor().post)) {
  // Without its cursor, all that is still there is sent again, under the same keys.
  if (!cursor_.was_found()) cursor_.set({log_.begin()});
  delivered_lines_ = cursor().post.items;
}

std::optional<std::uint64_t> Outbox::append(std::string& lines, std::uint32_t count,
                                            const std::vector<Progress>& progress,
                                            std::uint64_t room_bytes) {
  ByteWriter write;
  write(progress);
  const std::string head = write.take();
  // While the collector keeps up, the post will be gone in a moment.
  const bool is_backlog = waiting_lines() > posts_that_are_no_backlog * count;
  const std::string_view compressed = compress(lines, is_backlog ? Effort::usual : Effort::least);
  const auto bytes = frame_header_bytes + head.size() + compressed.size();
  if (bytes > room_bytes || !log_.append(std::array<std::string_view, 2>{head, compressed}, count))
    return std::nullopt;
  {
    const std::scoped_lock lock(newest_mutex_);
    newest_frame_ = log_.end().frames - 1;
    newest_lines_.swap(lines);
    if (lines.empty()) lines.swap(spare_lines_);
    lines.clear();
  }
  log_.sync();
  return bytes;
}

std::vector<Progress> Outbox::read_progress() const {
  std::vector<Progress> progress;
  const auto frames = log_.synced_end().frames;
  if (frames == 0) return progress;
  SegmentLog::Reader reader(log_, log_.segment_start(frames - 1), [](const Damage&) {});
  while (const auto frame = reader.next()) ByteReader(frame->payload).operator()(progress);
  return progress;
}

void Outbox::move_cursor(const Cursor& cursor) {
  cursor_.set(cursor);
  delivered_lines_ = cursor.post.items;
  // The last frame stays even when delivered: it holds the progress.
  const auto keep = std::min(cursor.post.frames, log_.synced_end().frames - 1);
  if (log_.segment_start(keep) == log_.begin()) return;
  // Else a power cut could take the cursor back into removed segments, which would look lost.
  cursor_.sync();
  log_.trim_before(keep);
}

void Outbox::recycle(Post delivered) {
  const std::scoped_lock lock(newest_mutex_);
  spare_lines_ = std::move(delivered.lines);
}

std::uint64_t Outbox::waiting_lines() const {
  const std::uint64_t delivered = delivered_lines_;
  return log_.synced_end().items - delivered;
}

Outbox::Reader::Reader(const Outbox& outbox, Position from, const OnDamage& on_damage)
    : outbox_(outbox), frames_(outbox.log_, from, [on_damage](Damage damage) {
        damage.consequence =
            fmt::format("lost {} results that were waiting to be sent", damage.lost.items);
        on_damage(std::move(damage));
      }) {}

std::optional<Post> Outbox::Reader::next() {
  const auto frame = frames_.next();
  if (!frame) return std::nullopt;
  Post post{frame->position, frame->next(), frame->checksum};
  if (const std::scoped_lock lock(outbox_.newest_mutex_);
      outbox_.newest_frame_ == post.position.frames) {
    post.lines.swap(outbox_.newest_lines_);
  }
  if (post.lines.empty()) {
    ByteReader reader(frame->payload);
    reader.read<std::vector<Progress>>();
    post.lines = decompress(reader.rest());
  }
  return post;
}

}  // namespace tidemark
