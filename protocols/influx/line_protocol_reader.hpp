#pragma once

#include "protocols/influx/line_parser.hpp"
#include "protocols/json/json_writer.hpp"
#include "protocols/json/record_decoder.hpp"
#include "protocols/json/record_filler.hpp"

namespace tidemark {

// The unit of a request's timestamps: so many of `unit`.
struct Precision {
  TimeUnit unit = TimeUnit::nanoseconds;
  std::uint64_t multiple = 1;

  // As either version of the API writes it. Empty text is nanoseconds.
  static std::optional<Precision> parse(std::string_view text);
};

// Reads line protocol into a batch. A line is a record whose name is its measurement and whose
// envelope is its tags, so that what it means is RecordDecoder's to say, as for JSON.
// Belongs to one thread.
class LineProtocolReader {
 public:
  explicit LineProtocolReader(const ReadOptions& options);

  // `body` is followed by padding, which is borrowed during the call. False, with nothing added, if
  // it holds more than `max_decoded_bytes` of readings.
  [[nodiscard]] bool read(std::span<char> body, Precision precision, const Origin& origin,
                          BatchBuilder& out);

 private:
  // Returns where the line ends.
  const char* read_line(const char* at, BatchBuilder& out);
  void fill_envelope(const Line& line);
  void fill_record(const Line& line);
  void keep_json(const Line& line);
  const Field& field_for(std::string_view key, Field**& expected);
  void start_tree();

  ReadOptions options_;
  const FieldRoles roles_;
  const bool tags_are_device_;
  const bool needs_tags_;
  // The parts of a line that have no key.
  const Field measurement_{.path = "measurement", .slots = roles_.slots_of(Role::name)};
  const Field tag_set_{.path = "tags", .slots = roles_.slots_of(Role::device)};
  const Field timestamp_{.path = "timestamp", .slots = roles_.slots_of(Role::time)};

  LineParser parser_;
  RecordFiller filler_{roles_};
  RecordDecoder decoder_{options_, roles_};
  std::unique_ptr<FieldTree> tree_;
  Field** next_tag_ = nullptr;
  Field** next_field_ = nullptr;
  Record record_;
  Record envelope_;
  std::uint64_t envelope_serial_ = 0;
  std::string short_tag_set_;
  JsonWriter json_;

  std::uint64_t time_multiple_ = 1;
  bool has_default_device_ = false;
  bool is_all_utf8_ = false;
};

}  // namespace tidemark
