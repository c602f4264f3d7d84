#pragma once

#include "pipeline/runtime/credits.hpp"
#include "pipeline/runtime/request_counts.hpp"
#include "protocols/json/json_reader.hpp"
#include "protocols/mqtt/redeliveries.hpp"
#include "protocols/mqtt/topic_filters.hpp"

namespace tidemark::mqtt {

// Reads messages into a batch, each as one upload, and holds back their acknowledgements.
class Inbox {
 public:
  static constexpr std::size_t most_messages = 1024;

  struct Contents {
    Batch batch;
    std::vector<std::uint16_t> ids;  // To be acknowledged once the batch is on disk.
  };

  Inbox(const ReadOptions& options, TopicFilters filters, Credits& decoding)
      : options_(options), filters_(std::move(filters)), decoding_(decoding), reader_(options) {}

  Verdict add(const Packet& message, Time arrival);
  void add_new_session() { add_key(Redeliveries::new_session); }

  [[nodiscard]] bool is_full() const;
  Contents take();

  [[nodiscard]] const TopicFilters& filters() const { return filters_; }
  [[nodiscard]] Redeliveries& redeliveries() { return redeliveries_; }

 private:
  void read(const Packet& message, Time arrival);
  void add_key(const RequestKey& key);

  const ReadOptions& options_;
  const TopicFilters filters_;
  Credits& decoding_;
  JsonReader reader_;
  Redeliveries redeliveries_;
  BatchBuilder builder_;
  std::vector<std::uint16_t> ids_;
  std::size_t messages_ = 0;
};

}  // namespace tidemark::mqtt
