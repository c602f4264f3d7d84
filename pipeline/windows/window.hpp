#pragma once

#include "pipeline/windows/results.hpp"

namespace tidemark {

// A pane that may have to be retracted.
struct SentPane {
  Bounds bounds;
  std::uint32_t number = 0;
  Timing timing = Timing::on_time;
  double completeness = 0;
  Totals totals;

  static void stored_fields(auto& of, auto& archive) {
    archive(of.bounds, of.number, of.timing, of.completeness, of.totals);
  }
};

// The last word on --alert for some bounds.
struct SentAlert {
  enum class State : std::uint8_t { withdrawn, provisional, confirmed };

  Bounds bounds;
  std::uint32_t number = 0;
  State state = State::withdrawn;
  std::array<std::uint8_t, 3> unused{};  // It is stored byte for byte.
};

// What a window needs only as a session, or for retractions or alerts.
struct History {
  Time start{};                 // Of a session.
  std::vector<SentPane> panes;  // Several, where sessions have merged.

  std::vector<SentAlert> alerts;
  std::vector<double> previous;       // The results of the window before.
  Totals discarded;                   // For alerts and count windows, which go by the whole.
  Duration untested_since = forever;  // As `changed_at`, for a test that no pane will bring.
  bool tested = false;
  Timing tested_as = Timing::on_time;

  [[nodiscard]] std::size_t size_bytes() const;

  static void stored_fields(auto& of, auto& archive) {
    archive(of.start, of.panes, of.alerts, of.previous, of.discarded, of.untested_since, of.tested,
            of.tested_as);
  }
};

// One series over one stretch of time or count of readings.
struct Window {
  Totals totals;
  Duration changed_at = forever;  // Elapsed time of the first change that no pane has reported.
  std::uint32_t panes_sent = 0;
  std::uint32_t unreported = 0;  // Readings; kept only for --early-count.
  std::unique_ptr<History> history;

  [[nodiscard]] bool has_unreported_changes() const { return changed_at != forever; }
  // It waits for readings: the next count window, or one that an alert is to test.
  [[nodiscard]] bool is_blank() const { return totals.readings == 0 && panes_sent == 0; }

  History& remember() {
    if (!history) history = std::make_unique<History>();
    return *history;
  }

  [[nodiscard]] std::int64_t heap_bytes() const {
    return static_cast<std::int64_t>(totals.heap_bytes() + (history ? history->size_bytes() : 0));
  }

  static void stored_fields(auto& of, auto& archive) {
    archive(of.totals, of.changed_at, of.panes_sent, of.unreported, of.history);
  }
};

inline std::size_t History::size_bytes() const {
  constexpr std::size_t bytes_per_history = 160;
  constexpr std::size_t bytes_per_pane = 128;
  constexpr std::size_t bytes_per_alert = 48;
  std::size_t bytes = bytes_per_history + alerts.size() * bytes_per_alert +
                      previous.size() * sizeof(double) + discarded.heap_bytes();
  for (const SentPane& pane : panes) bytes += bytes_per_pane + pane.totals.heap_bytes();
  return bytes;
}

}  // namespace tidemark
