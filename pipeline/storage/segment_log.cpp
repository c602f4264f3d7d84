#include "pipeline/storage/segment_log.hpp"

#include <fmt/format.h>

#include <charconv>
#include <utility>
#include <vector>

namespace tidemark {
namespace {

constexpr std::size_t hex_digits = 16;

Position parse_start(std::string_view numbers) {
  Position start;
  if (numbers.size() == 2 * hex_digits + 1) {
    std::from_chars(numbers.begin(), numbers.begin() + hex_digits, start.frames, 16);
    std::from_chars(numbers.end() - hex_digits, numbers.end(), start.items, 16);
  }
  return start;
}

}  // namespace

SegmentLog::SegmentLog(Folder& folder, std::string name, Access access, std::uint64_t segment_bytes,
                       Position known_end)
    : folder_(folder), name_(std::move(name)), segment_bytes_(segment_bytes), end_(known_end) {
  Segment* previous = nullptr;
  for (const auto& [file, bytes] : folder_.list(name_ + "-")) {
    const Position start = parse_start(std::string_view(file).substr(name_.size() + 1));
    if (file != file_name(start)) continue;
    if (previous != nullptr) *previous = {previous->bytes, true, start};
    previous = &(segments_[start] = {.bytes = bytes, .end = {}});
    size_bytes_ += bytes;
  }
  if (!segments_.empty()) open_last_segment(access, known_end);
  synced_end_ = end_;
}

void SegmentLog::open_last_segment(Access access, Position known_end) {
  auto& [start, segment] = *segments_.rbegin();
  auto file = folder_.open(file_name(start));
  if (!file) return;
  if (access == Access::exclusive) {
    // What a killed process wrote may be in memory only, and results must not rest on that.
    file->sync();
    file->drop_cache();
    folder_.sync();
    size_bytes_ += file->size() - segment.bytes;
    segment.bytes = file->size();
  }

  struct Found {
    FrameLabel label;
    std::uint64_t offset;
    std::uint64_t end_offset;
  };
  std::vector<Found> found;
  std::uint64_t synced_frames = known_end.frames;
  for (auto frame = find_frame(*file, 0); frame; frame = find_frame(*file, frame->end_offset())) {
    found.push_back({*frame, frame->offset, frame->end_offset()});
    synced_frames = std::max(synced_frames, frame->position.frames - frame->unsynced_before);
  }

  end_ = start;
  std::uint64_t torn_from = segment.bytes;
  for (const auto& [label, offset, end_offset] : found) {
    if (label.position.frames > std::max(end_.frames, synced_frames)) {
      torn_from = offset;
      break;
    }
    end_ = label.next();
    offset_ = end_offset;
  }
  if (end_.frames < known_end.frames) {
    // A damaged tail stays, for a reader to report and move aside.
    end_ = {known_end.frames, std::max(end_.items, known_end.items)};
    offset_ = torn_from;
  }

  if (access != Access::exclusive) return;
  if (offset_ < segment.bytes) {
    file->truncate(offset_);
    file->sync();
    size_bytes_ -= std::exchange(segment.bytes, offset_) - offset_;
  }
  file_ = std::move(file);
}

bool SegmentLog::append(std::span<const std::string_view> payload, std::uint32_t items) {
  if (offset_ >= segment_bytes_) roll();
  if (!file_ && !begin_segment()) return false;
  const FrameLabel label{end_, items, static_cast<std::uint32_t>(end_.frames - synced_end_.frames)};
  const auto offset = write_frame(*file_, offset_, label, payload);
  if (!offset) {
    file_->truncate(offset_);
    return false;
  }
  size_bytes_ += *offset - offset_;
  offset_ = *offset;
  end_ = label.next();
  const std::scoped_lock lock(mutex_);
  segments_.rbegin()->second.bytes = offset_;
  return true;
}

bool SegmentLog::begin_segment() {
  file_ = folder_.create(file_name(end_), caching_);
  if (!file_) return false;
  folder_.sync();
  const std::scoped_lock lock(mutex_);
  segments_[end_] = {};
  return true;
}

void SegmentLog::sync() {
  if (end_ == synced_end_) return;
  file_->sync();
  const std::scoped_lock lock(mutex_);
  synced_end_ = end_;
}

void SegmentLog::roll() {
  if (!file_) return;
  sync();
  const std::scoped_lock lock(mutex_);
  auto& [start, segment] = *segments_.rbegin();
  if (start == end_) return;
  segment = {offset_, true, end_};
  file_.reset();
  offset_ = 0;
}

void SegmentLog::trim_before(std::uint64_t frame) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (segments_.empty()) return;
    const auto [start, segment] = *segments_.begin();
    if (!segment.closed || segment.end.frames > frame) return;
    segments_.erase(start);
    lock.unlock();
    folder_.remove(file_name(start));
    // In order, or a power cut could leave a gap that looks like damage.
    folder_.sync();
    size_bytes_ -= segment.bytes;
  }
}

Position SegmentLog::synced_end() const {
  const std::scoped_lock lock(mutex_);
  return synced_end_;
}

Position SegmentLog::segment_start(std::uint64_t frame) const {
  const std::scoped_lock lock(mutex_);
  if (segments_.empty()) return synced_end_;
  const auto after = segments_.lower_bound({frame + 1, 0});
  return (after == segments_.begin() ? after : std::prev(after))->first;
}

std::optional<Position> SegmentLog::segment_after(Position start) const {
  const std::scoped_lock lock(mutex_);
  const auto after = segments_.upper_bound(start);
  if (after == segments_.end()) return std::nullopt;
  return after->first;
}

std::string SegmentLog::file_name(Position start) const {
  return fmt::format("{}-{:016x}-{:016x}", name_, start.frames, start.items);
}

std::optional<Frame> SegmentLog::Reader::next() {
  const Position end = log_.synced_end();
  while (position_.frames < end.frames) {
    if (!file_) {
      segment_ = position_;
      offset_ = 0;
      const Position start = log_.segment_start(position_.frames);
      skip_to(start, 0);
      segment_ = start;
      file_ = log_.folder_.open(log_.file_name(start));
    }
    auto frame = file_ ? find_frame(*file_, offset_) : std::nullopt;
    if (!frame || frame->position.frames >= end.frames) {
      const auto unreadable_to = frame ? frame->offset : file_ ? file_->size() : 0;
      skip_to(std::min(end, log_.segment_after(segment_).value_or(end)), unreadable_to);
      file_.reset();
      continue;
    }
    skip_to(frame->position, frame->offset);
    offset_ = frame->end_offset();
    if (frame->position.frames < position_.frames) continue;
    position_ = frame->next();
    return frame;
  }
  return std::nullopt;
}

void SegmentLog::Reader::skip_to(Position position, std::uint64_t offset) {
  if (position.frames <= position_.frames) return;
  const Position lost{position.frames - position_.frames, position.items - position_.items};
  position_ = position;
  on_damage_({log_.file_name(segment_), offset_, offset - std::min(offset, offset_), lost, {}});
}

}  // namespace tidemark
