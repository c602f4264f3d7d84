#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>

#include "protocols/json/record_decoder.hpp"
#include "protocols/json/record_scanner.hpp"

namespace tidemark {

// Reads what an agent has sent upstream as input again: the records inside `event` records, and the
// readings inside side records. Other results are passed over.
class ArchiveReader {
 public:
  ArchiveReader(const ReadOptions& options, JsonIndex& index, RecordScanner& scanner,
                RecordDecoder& decoder)
      : options_(options), index_(index), scanner_(scanner), decoder_(decoder) {}

  // For an object whose syntax is sound. Nothing if it is no result; else what is wrong with it, or
  // empty text.
  std::optional<std::string> read(Token at, int depth, BatchBuilder& out);

 private:
  // The first token of each value, by its key.
  using Members = std::map<std::string_view, Token>;

  Members members_of(Token object, int depth);
  std::string read_event(const Members& result, int depth, BatchBuilder& out);
  std::string read_side(const Members& result, int depth);

  void begin(const Members& result);
  bool scan(const Members& result, std::string_view key, Record& record, int depth);

  // Empty or nothing, for a member that is absent or of another type.
  std::string_view text(const Members& members, std::string_view key);
  [[nodiscard]] std::optional<double> number(const Members& members, std::string_view key) const;
  [[nodiscard]] std::optional<Time> time(const Members& members, std::string_view key) const;

  const ReadOptions& options_;
  JsonIndex& index_;
  RecordScanner& scanner_;
  RecordDecoder& decoder_;

  Record record_;
  Record envelope_;
  std::string id_;

  // A reading that one query set aside may also be in an event, or in other queries' side records.
  // These hold digests: of each event's device and time, and of each such reading and its query.
  boost::unordered_flat_set<std::uint64_t> events_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> set_aside_;
};

}  // namespace tidemark
