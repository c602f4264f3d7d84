#pragma once

#include <vector>

#include "pipeline/storage/mark.hpp"
#include "pipeline/storage/segment_log.hpp"

namespace tidemark {

// Side records have their own outbox when they have their own destination.
enum class Stream : std::uint8_t { results, side };
inline constexpr std::array all_streams{Stream::results, Stream::side};

template <typename T>
struct PerStream : std::array<T, all_streams.size()> {
  T& operator[](Stream stream) { return this->at(static_cast<std::size_t>(stream)); }
  const T& operator[](Stream stream) const { return this->at(static_cast<std::size_t>(stream)); }
};

inline constexpr PerStream<std::string_view> stream_names{{"results", "side"}};

// A place in one shard's output: after the first `lines` lines of the journal entry `entry`.
struct Progress {
  std::uint64_t entry = 0;
  std::uint64_t lines = 0;

  auto operator<=>(const Progress&) const = default;
};

// Lines that were stored together, and are sent together unless the collector objects.
struct Post {
  Position position;
  Position next;
  std::uint64_t checksum = 0;
  std::string lines;
};

// Encoded results that wait for their destination, one frame to a POST. Its items are lines.
// Each frame says how far every shard's output has come, which is how recovery knows what to leave
// out. One thread appends and another delivers.
class Outbox {
 public:
  // The next bytes to deliver. `end` is set while only a part of the post is being tried.
  struct Cursor {
    Position post;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  Outbox(Folder& folder, Stream stream, Access access, std::uint64_t segment_bytes,
         Position known_end);

  // Takes the lines and returns the bytes synced, or nothing if the disk or `room_bytes` is too
  // small.
  [[nodiscard]] std::optional<std::uint64_t> append(std::string& lines, std::uint32_t count,
                                                    const std::vector<Progress>& progress,
                                                    std::uint64_t room_bytes);

  // As of the last intact frame; empty if there is none.
  [[nodiscard]] std::vector<Progress> read_progress() const;

  class Reader {
   public:
    Reader(const Outbox& outbox, Position from, const OnDamage& on_damage);
    std::optional<Post> next();
    [[nodiscard]] Position position() const { return frames_.position(); }

   private:
    const Outbox& outbox_;
    SegmentLog::Reader frames_;
  };

  [[nodiscard]] const Cursor& cursor() const { return cursor_.get(); }
  void move_cursor(const Cursor& cursor);
  // Its buffer serves for a later post, which spares the page faults of a new one.
  void recycle(Post delivered);

  [[nodiscard]] std::uint64_t delivered_lines() const { return delivered_lines_; }
  [[nodiscard]] std::uint64_t waiting_lines() const;
  [[nodiscard]] const SegmentLog& log() const { return log_; }

 private:
  Mark<Cursor> cursor_;
  SegmentLog log_;
  std::atomic<std::uint64_t> delivered_lines_ = 0;

  // The newest post's lines, which a reader that keeps up need not decompress.
  mutable std::mutex newest_mutex_;
  mutable std::string newest_lines_;
  std::uint64_t newest_frame_ = 0;
  std::string spare_lines_;
};

}  // namespace tidemark
