#pragma once

#include <optional>
#include <span>
#include <string>

#include "pipeline/storage/folder.hpp"

// Every stored file is a series of checksummed frames. docs/storage.md gives the bytes.
namespace tidemark {

// A place in a series of frames: how many frames, and how many items in them, lie before it.
// Counting items is what lets a report say exactly how much a lost frame held.
struct Position {
  std::uint64_t frames = 0;
  std::uint64_t items = 0;

  auto operator<=>(const Position&) const = default;
};

inline constexpr std::size_t frame_header_bytes = 48;

struct FrameLabel {
  Position position;
  std::uint32_t items = 0;
  std::uint32_t unsynced_before = 0;  // Earlier frames that a power cut might still have torn.

  [[nodiscard]] Position next() const { return {position.frames + 1, position.items + items}; }
};

struct Frame : FrameLabel {
  std::uint64_t offset = 0;
  std::uint64_t checksum = 0;
  std::string payload;

  [[nodiscard]] std::uint64_t end_offset() const {
    return offset + frame_header_bytes + payload.size();
  }
};

// Returns the offset after the frame, or nothing if the disk is full.
[[nodiscard]] std::optional<std::uint64_t> write_frame(File& file, std::uint64_t offset,
                                                       const FrameLabel& label,
                                                       std::span<const std::string_view> payload);

// The first intact frame at or after `offset`.
std::optional<Frame> find_frame(File& file, std::uint64_t offset);

// For files of one frame. False if the disk is full.
[[nodiscard]] bool write_sole_frame(File& file, std::string_view payload);
std::optional<std::string> read_sole_frame(Folder& folder, const std::string& name);

}  // namespace tidemark
