#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocols/json/json_reader.hpp"
#include "protocols/upstream/ndjson.hpp"

namespace tidemark::test {

inline std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(end)) {
    end = text.find('\n') + 1;
    lines.emplace_back(text.substr(0, end));
  }
  return lines;
}

// A side record's `seq` depends on the shard count.
inline std::string without_seq(std::string line) {
  if (const auto begin = line.find(R"("seq":)"); begin != std::string::npos)
    line.erase(begin, line.find(',', begin) + 1 - begin);
  return line;
}

// Output in the form in which it must not vary: each window's panes in order, and how often each
// side record came.
using Results = std::map<std::string, std::vector<std::string>>;

inline void add_result(Results& results, const std::string& line) {
  results[line.substr(0, line.find(R"(,"pane":)"))].push_back(line);
}

inline std::int64_t integer_field(const std::string& line, const std::string& key) {
  return std::stoll(line.substr(line.find('"' + key + "\":") + key.size() + 3));
}

// Text with the padding that the reader needs.
class Padded {
 public:
  explicit Padded(std::string_view text) : bytes_(text.size() + padding_bytes) {
    text.copy(bytes_.data(), text.size());
  }
  [[nodiscard]] std::string_view text() const {
    return {bytes_.data(), bytes_.size() - padding_bytes};
  }

 private:
  std::vector<char> bytes_;
};

// One HTTP upload, decoded and judged.
inline Batch read_upload(JsonReader& reader, std::string_view text, Time arrival,
                         const TimeLimits& limits = {}, std::string_view idempotency_key = {}) {
  BatchBuilder builder;
  const auto start = builder.mark();
  std::ignore = reader.read_request(Padded(text).text(), {.now = arrival}, builder);
  Receipt receipt;
  judge(builder.batch(), builder.events_since(start), arrival, limits, receipt);
  if (!idempotency_key.empty()) builder.add_request_key(idempotency_key, start);
  return builder.take();
}

}  // namespace tidemark::test
