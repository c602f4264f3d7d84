#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "pipeline/events/event.hpp"
#include "pipeline/query/alert_rule.hpp"

namespace tidemark {

enum class Timing : std::uint8_t { on_time, late, idle, flush, early };

inline constexpr std::array<std::string_view, 5> timing_names{"on_time", "late", "idle", "flush",
                                                              "early"};

constexpr std::string_view name_of(Timing timing) {
  return timing_names.at(static_cast<std::size_t>(timing));
}

struct Pane {
  WindowId window;
  std::uint32_t number = 0;
  Timing timing = Timing::on_time;
  const Totals& totals;
  double completeness = 0;  // NaN unless it is a fleet query.
  bool retract = false;
};

// A change in whether --alert holds for a window.
struct Alert {
  AlertFacts facts;
  std::uint32_t number = 0;
  Timing timing = Timing::on_time;
  bool provisional = false;
  bool withdrawn = false;
};

// What --window none sends.
struct ForwardedRecord {
  std::uint32_t query = 0;
  std::uint64_t seq = 0;
  std::string_view device;
  Time time{};
  Time received_at = long_ago;  // As that, in a replay with no clock.
  std::string_view json;
  FieldText envelope_json;  // Less its records.
};

struct SideRecord {
  struct Field {
    std::string_view name;
    std::string_view value;
  };

  std::uint64_t seq = 0;
  Reason reason = Reason::none;
  Time received_at = long_ago;  // As that, in a replay with no clock.

  // The reading, for every reason but `invalid`.
  std::string_view device;
  std::string_view name;
  Time time{};
  std::optional<double> value;
  Time watermark{};                    // For `late`.
  std::optional<std::uint32_t> query;  // For `late` and `over_limit`.
  std::span<const Field> fields;       // The group and distinct fields that it has.

  // For `invalid`.
  std::string_view message;
  std::string_view raw;
};

// Where the engine puts what it produces.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  // False if the pane was left out because it had been sent before a restart.
  virtual bool put(const Pane& pane) = 0;
  virtual void put(const Alert& alert) = 0;
  virtual void put(const ForwardedRecord& record) = 0;
  virtual void put(const SideRecord& record) = 0;
};

}  // namespace tidemark
