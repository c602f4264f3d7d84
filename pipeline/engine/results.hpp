#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "pipeline/events/event.hpp"
#include "pipeline/query/aggregate.hpp"
#include "pipeline/query/window_grid.hpp"

namespace tidemark {

enum class Timing : std::uint8_t { on_time, late, idle, flush };

constexpr std::string_view name_of(Timing timing) {
  constexpr std::array<std::string_view, 4> names{"on_time", "late", "idle", "flush"};
  return names.at(static_cast<std::size_t>(timing));
}

struct Pane {
  std::uint32_t generation;
  std::string_view device;
  std::string_view name;
  Bounds bounds;
  std::uint32_t index;
  Timing timing;
  Totals totals;
};

struct SideRecord {
  std::uint64_t seq = 0;
  Reason reason = Reason::none;

  // The reading, for every reason but `invalid`.
  std::string_view device;
  std::string_view name;
  Time time{};
  std::optional<double> value;
  Time watermark{};  // For `late`.

  // For `invalid`.
  std::string_view message;
  std::string_view raw;
};

// Where a shard puts what it produces.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  // False if the pane was left out because it had been sent before a restart.
  virtual bool put(const Pane& pane) = 0;
  virtual void put(const SideRecord& record) = 0;
};

}  // namespace tidemark
