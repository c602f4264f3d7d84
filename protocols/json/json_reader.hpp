#pragma once

#include <memory>

#include "protocols/json/padding.hpp"
#include "protocols/json/record_decoder.hpp"
#include "protocols/json/value_framer.hpp"

namespace tidemark {

class ValueParser;

// Where a stream of values stands between two reads.
struct StreamState {
  ValueFramer framer;
  bool has_more = false;  // The last call stopped early: call again before anything more arrives.
  bool skipping = false;  // The rest of a value that was too long.
};

// Reads JSON text, in any of its layouts, into a batch. A broken value costs only itself. Belongs
// to one thread, and can serve any number of streams.
class JsonReader {
 public:
  explicit JsonReader(const ReadOptions& options);
  ~JsonReader();

  // False, with nothing added, if the upload holds more than `max_decoded_bytes` of readings.
  [[nodiscard]] bool read_request(std::string_view body, const Origin& origin, BatchBuilder& out);

  // Reads the values that are complete, and returns how many bytes they took. The next call gets
  // the rest again, with more after it.
  std::size_t read_stream(std::string_view text, bool is_last, StreamState& state,
                          const Origin& origin, BatchBuilder& out);

  // Whether the bytes that have just come at the end of `text` make a call worthwhile.
  [[nodiscard]] bool may_advance(std::string_view text, std::size_t new_bytes) const {
    return text.find('\n', text.size() - new_bytes) != std::string_view::npos ||
           text.size() > options_.max_body_bytes;
  }

  // Why a value over --max-body is invalid.
  [[nodiscard]] std::string too_long() const;

 private:
  std::size_t read_values(std::string_view text, bool is_last, StreamState& state,
                          const BatchBuilder& out, bool is_request);
  void read_alone(std::string_view value);

  const ReadOptions& options_;
  std::unique_ptr<ValueParser> parser_;
};

}  // namespace tidemark
