#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "agent/flags/engine_flags.hpp"
#include "agent/reconcile/series.hpp"
#include "pipeline/query/selector.hpp"

namespace tidemark::reconcile {

// Keeps every reading that each query should count, however late it came.
class RawReadings {
 public:
  RawReadings(const EngineOptions& options, const std::vector<CheckedQuery>& queries);

  void add(const Batch& batch);

  [[nodiscard]] SeriesByKey& series_of(std::size_t query) { return lanes_[query].series; }
  [[nodiscard]] std::uint64_t duplicates() const { return duplicates_; }

 private:
  struct Lane {
    const CheckedQuery& query;
    Selector selector;
    SeriesByKey series;
  };

  void add(const Event& event);
  void check_id(const Event& id);
  void keep(Lane& lane, const Event& reading);
  [[nodiscard]] const FieldText& field(const std::string& name) const;
  std::uint32_t number_of(const FieldText& text);

  const bool removes_duplicates_;
  RecordFields fields_;
  std::deque<Lane> lanes_;
  boost::unordered_flat_map<std::string, std::uint32_t, TextHash, TextEqual> text_numbers_;
  boost::unordered_flat_map<std::pair<std::uint32_t, std::uint64_t>, bool> was_accepted_;  // By id.
  Clock arrival_;
  // Of the record in hand.
  bool counts_by_time_ = true;
  bool counts_by_arrival_ = true;
  std::uint64_t duplicates_ = 0;
  Key key_;
};

}  // namespace tidemark::reconcile
