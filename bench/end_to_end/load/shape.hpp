#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace tidemark::load {

enum class RecordStyle : std::uint8_t {
  plain,
  bare,
  wide,
  shuffled,
  with_id,
  with_user,
  reordered,
  escaped,
  rfc3339,
  quoted,
  foreign,
  segment
};
enum class Framing : std::uint8_t { lines, array, envelope, segment_batch };
enum class Dimension : std::uint8_t { devices, readings };

// The size and form of a workload. A sender is a device, or a gateway that speaks for several.
struct Shape {
  std::size_t senders = 10'000;
  std::size_t devices_per_sender = 1;
  std::size_t uploads_per_sender = 4;
  std::size_t records_per_upload = 100;
  std::size_t records_per_turn = 1;  // In a row from one of a sender's devices.
  RecordStyle style = RecordStyle::plain;
  Framing framing = Framing::lines;
  bool gzip = false;
  bool in_bursts = false;         // Ten seconds of readings, then ten of silence.
  bool one_series = false;        // All readings have the first series' name.
  bool has_broken_lines = false;  // One in a hundred.
  bool has_backlog = false;       // One more device has three days of readings to send.

  [[nodiscard]] std::size_t devices() const { return senders * devices_per_sender; }
  [[nodiscard]] std::size_t uploads() const { return senders * uploads_per_sender; }
  [[nodiscard]] std::size_t records() const { return uploads() * records_per_upload; }
  [[nodiscard]] std::size_t readings() const { return records() * readings_per_record(); }
  [[nodiscard]] std::size_t readings_per_record() const;

  // More devices, or a longer history for each. One upload stays as it was.
  [[nodiscard]] Shape scaled(Dimension dimension, double factor) const;
};

// Each upload holds nine hours, in 14 MiB.
inline constexpr Shape three_day_backlog{
    .senders = 1, .uploads_per_sender = 8, .records_per_upload = 129'600};

const std::map<std::string, Shape>& named_shapes();

}  // namespace tidemark::load
