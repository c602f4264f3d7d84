#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "pipeline/storage/damage.hpp"

namespace tidemark {

// Frames in a series of files, each named after the position of its first. The journal and the
// outboxes are such logs.
//
// - Every segment but the last was synced whole, so only the last can have a torn tail.
// - A missing frame is damage if anything shows that it had been synced, and else a torn tail.
// - One thread appends. Any thread may read what is synced, and trim.
class SegmentLog {
 public:
  // `known_end` is how far other files show this log to have been synced.
  SegmentLog(Folder& folder, std::string name, Access access, std::uint64_t segment_bytes,
             Position known_end);

  // False, with nothing added, if the disk is full.
  [[nodiscard]] bool append(std::span<const std::string_view> payload, std::uint32_t items);
  void sync();
  // The next frame starts a segment, so that all before it can be trimmed.
  void roll();
  // From the next segment on, which it starts.
  void bypass_cache() {
    caching_ = Caching::bypass;
    roll();
  }

  // Removes the segments that hold nothing from this frame on.
  void trim_before(std::uint64_t frame);

  [[nodiscard]] Position end() const { return end_; }
  [[nodiscard]] Position synced_end() const;
  // The start of the oldest segment, and that of the one holding `frame`.
  [[nodiscard]] Position begin() const { return segment_start(0); }
  [[nodiscard]] Position segment_start(std::uint64_t frame) const;
  // The last write to the segment that holds it, so no earlier than the frame's own.
  [[nodiscard]] std::optional<Time> written_at(std::uint64_t frame) const {
    return folder_.written_at(file_name(segment_start(frame)));
  }
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }

  class Reader {
   public:
    Reader(const SegmentLog& log, Position from, OnDamage on_damage)
        : log_(log), position_(from), on_damage_(std::move(on_damage)) {}

    // Nothing once it has reached the synced end. Reports and passes over damage.
    std::optional<Frame> next();
    [[nodiscard]] Position position() const { return position_; }

   private:
    void skip_to(Position position, std::uint64_t offset);

    const SegmentLog& log_;
    Position position_;
    OnDamage on_damage_;
    Position segment_;
    std::unique_ptr<File> file_;
    std::uint64_t offset_ = 0;
  };

 private:
  struct Segment {
    std::uint64_t bytes = 0;
    bool closed = false;
    Position end;  // Known once closed.
  };

  [[nodiscard]] std::string file_name(Position start) const;
  [[nodiscard]] std::optional<Position> segment_after(Position start) const;
  void open_last_segment(Access access, Position known_end);
  [[nodiscard]] bool begin_segment();

  Folder& folder_;
  const std::string name_;
  const std::uint64_t segment_bytes_;

  // The appending thread's.
  Caching caching_ = Caching::usual;
  std::unique_ptr<File> file_;
  std::uint64_t offset_ = 0;
  Position end_;

  mutable std::mutex mutex_;
  std::map<Position, Segment> segments_;
  Position synced_end_;
  std::atomic<std::uint64_t> size_bytes_ = 0;
};

}  // namespace tidemark
