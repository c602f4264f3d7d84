#pragma once

#include "protocols/json/archive_reader.hpp"

namespace tidemark {

// Reads top-level JSON values (records, arrays of them and envelopes) into a batch, each whole or
// not at all.
class ValueParser {
 public:
  struct Result {
    std::size_t consumed = 0;
    bool stopped_at_error = false;  // Else at the end, or at a value that the window cuts.
  };

  explicit ValueParser(const ReadOptions& options);

  void begin_text(const Origin& origin, BatchBuilder& out);

  // Reads the values that lie whole in the first `window_bytes` of `text`.
  Result read(std::string_view text, std::size_t window_bytes);

  // For a value that `read` would not take.
  void reject(std::string_view value, std::string_view why);
  [[nodiscard]] const std::string& error() const { return scanner_.error(); }

  // The request has become more than is allowed.
  [[nodiscard]] bool overflowed() const {
    return list_overflowed_ || out_->size_bytes() > size_limit_;
  }

  // Gives back what an unusually large value took.
  void shrink() { index_.shrink(); }

 private:
  void begin_value();
  void end_value(const BatchBuilder::Mark& start);
  Token read_value(Token at);
  Token read_list(Token at, const Record* envelope, int depth);
  Token read_object(Token at, const Record* envelope, int depth);
  bool read_envelope(std::string_view raw);
  void add_invalid(std::string_view message, std::string_view raw, std::string_view device = {});

  const ReadOptions& options_;
  const FieldRoles roles_;
  JsonIndex index_;
  RecordScanner scanner_;
  RecordDecoder decoder_;
  ArchiveReader archive_;

  Record outer_;
  Record inner_;  // Inside the envelope `outer_`.

  Origin::Kind kind_ = Origin::Kind::request;
  BatchBuilder* out_ = nullptr;
  std::size_t size_limit_ = 0;
  bool list_overflowed_ = false;
};

}  // namespace tidemark
