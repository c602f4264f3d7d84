#pragma once

#include <simdjson.h>

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "bench/end_to_end/load/fleet.hpp"

namespace tidemark::load {

// What each window should hold, beside what the agent said that it holds.
class Totals {
 public:
  void expect(const Record& record);

  // Takes lines of results. Throws on anything but a pane of a window that was expected.
  void receive(std::string_view lines);

  // Describes the windows that are missing or wrong so far, if there are any.
  [[nodiscard]] std::optional<std::string> mismatch() const;

  [[nodiscard]] std::size_t windows() const { return windows_.size(); }

 private:
  struct Aggregates {
    std::int64_t count = 0;
    double sum = 0;
    double min = std::numeric_limits<double>::infinity();
    double max = -std::numeric_limits<double>::infinity();

    [[nodiscard]] bool matches(const Aggregates& other) const;
    [[nodiscard]] std::string text() const;
  };

  struct Window {
    Aggregates expected;
    Aggregates received;
    std::int64_t highest_pane = -1;
  };

  // Device, series name, and start in epoch milliseconds.
  using Key = std::tuple<std::string, std::string_view, std::int64_t>;

  void receive_pane(simdjson::dom::element result);

  boost::unordered_flat_map<Key, Window> windows_;
  simdjson::dom::parser parser_;
};

}  // namespace tidemark::load
