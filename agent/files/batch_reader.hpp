#pragma once

#include "agent/files/open_text.hpp"
#include "protocols/json/json_reader.hpp"

namespace tidemark {

// Reads streams of JSON into judged batches, on the clock that their `received_at` fields give.
class BatchReader {
 public:
  // --max-body guards a server. A file may well be one large array.
  static constexpr std::size_t largest_value_bytes = 1 * GiB;

  BatchReader(ReadOptions reading, std::function<void(Batch)> take);

  // The clock goes on from one stream to the next.
  Receipt read(const Read& read);

 private:
  void hand_over(Receipt& receipt);
  Time advance_clock(Time received_at);

  ReadOptions reading_;
  const std::function<void(Batch)> take_;
  const Time present_;
  JsonReader reader_{reading_};
  BatchBuilder builder_;
  Clock clock_;
};

}  // namespace tidemark
