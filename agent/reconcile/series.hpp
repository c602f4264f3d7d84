#pragma once

#include <functional>
#include <map>
#include <span>

#include "agent/reconcile/checked_query.hpp"

namespace tidemark::reconcile {

// All the readings of one key.
struct Series {
  static constexpr std::uint32_t absent = 0;

  struct Reading {
    std::int64_t time = 0;
    double value = none;
    std::size_t first_text = 0;
  };

  std::vector<Reading> readings;  // In the order of their arrival.
  // For each reading and each distinct field, a number that stands for the text.
  std::vector<std::uint32_t> texts;
};

using SeriesByKey = std::map<Key, Series>;
using Readings = std::span<const Series::Reading>;

// Visits each window that holds a reading. May reorder the readings.
void for_each_window(const Query& query, Series& series,
                     const std::function<void(Span, Readings)>& visit);

}  // namespace tidemark::reconcile
