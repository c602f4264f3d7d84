#pragma once

#include <simdjson.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "bench/end_to_end/load/fleet.hpp"
#include "bench/end_to_end/load/query.hpp"

namespace tidemark::load {

// What each window should hold, beside what the agent said that it holds.
class Totals {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  struct FirstPane {
    std::string_view device;
    Time end;
    Instant arrival;
  };

  explicit Totals(std::vector<Query> queries) : queries_(std::move(queries)) {}

  void expect(const Record& record);
  // After the last record.
  void make_windows();

  // Takes lines of results. Throws on any but an expected window's pane or an invalid record.
  void receive(std::string_view lines, Instant arrival = {});
  void forget_results();

  // One for each window that has been received.
  [[nodiscard]] std::vector<FirstPane> first_panes() const;

  // Describes the windows that are missing or wrong so far, if there are any.
  [[nodiscard]] std::optional<std::string> mismatch() const;

  [[nodiscard]] std::size_t windows() const { return windows_.size(); }

 private:
  struct Aggregates {
    std::int64_t count = 0;
    double sum = 0;
    double min = std::numeric_limits<double>::infinity();
    double max = -std::numeric_limits<double>::infinity();
    double p50 = 0;
    double p99 = 0;
    std::int64_t users = 0;

    [[nodiscard]] bool matches(const Aggregates& other) const;
    [[nodiscard]] std::string text() const;
  };

  // The readings of one slide, or of one window.
  struct Readings {
    Aggregates aggregates;
    std::vector<double> values;
    std::vector<std::uint64_t> users;

    void add(const Aggregates& more);
    Aggregates finish();
  };

  struct Window {
    Aggregates expected;
    Aggregates received;
    std::int64_t highest_pane = -1;
    Instant first_arrival;
  };

  // The query, device, series name, and start in epoch milliseconds.
  using Key = std::tuple<const Query*, std::string_view, std::string_view, std::int64_t>;

  void receive_side(simdjson::dom::element result);
  void receive_pane(simdjson::dom::element result, Instant arrival);

  std::vector<Query> queries_;
  boost::unordered_flat_map<Key, Readings> slides_;
  boost::unordered_flat_map<Key, Window> windows_;
  std::size_t broken_lines_ = 0;
  std::set<std::int64_t> invalid_received_;  // By their seq.
  simdjson::dom::parser parser_;
};

}  // namespace tidemark::load
