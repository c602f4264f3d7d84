#pragma once

#include <fmt/core.h>

#include "protocols/json/record_writer.hpp"

namespace tidemark {

struct Sender;

// What is known about uploads from outside their text.
struct Origin {
  enum class Kind : std::uint8_t {
    request,  // The whole text is one upload.
    stream,   // Each top-level value is one.
    replay,   // Likewise, and it arrived at its largest `received_at`.
  };

  Kind kind = Kind::request;
  Time now{};
  std::string_view device;         // For records that name none.
  std::string_view name{};         // Likewise.
  const Sender* sender = nullptr;  // If it is tied to devices.
};

// Works out what a record means: its device, its time and its readings.
class RecordDecoder {
 public:
  RecordDecoder(const ReadOptions& options, const FieldRoles& roles);

  void begin_text(const Origin& origin, BatchBuilder& out);

  // Each adds events, or nothing if it returns false: `problem` then says why.
  [[nodiscard]] bool decode(const Record& record, const Record* envelope);
  // What an envelope says of itself: its own numbers and its promise.
  [[nodiscard]] bool decode_envelope(Record& envelope);
  [[nodiscard]] const std::string& problem() const { return problem_; }
  // Whose an invalid record is, or one that could not be read at all. Empty if that is not known.
  [[nodiscard]] std::string_view device_of(const Record& record, const Record* envelope);
  [[nodiscard]] std::string_view device_of_text() const { return origin_.device; }

  // Whether an object with an empty list of records has anything else to say.
  [[nodiscard]] bool has_readings(const Record& record);

  // For a replay, within one upload.
  struct Arrival {
    std::optional<Time> time;
    bool moved_after_use = false;  // Records before were read with another, or with none.
    bool used = false;
  };
  Arrival arrival;
  bool note_arrival(const Record& record);
  void note_arrival(Time time);

  // What an agent made of a record that it archived, which stands in place of the record's own
  // word.
  struct Archived {
    std::string_view id;
    std::string_view device;
    Time time;
  };
  [[nodiscard]] bool decode_archived(const Archived& archived, const Record& record,
                                     const Record* envelope);
  // For a side record, which is one reading whatever the field flags say.
  void decode_archived(const Archived& archived, const Record& fields, std::string_view series,
                       std::optional<double> value);

 private:
  // Text that a record gives itself, or borrows from its envelope.
  struct Label {
    std::string_view text;
    Slots own_slots = 0;
    bool has_fraction = false;
  };

  Label find_label(Role role, const Record& record, const Record* envelope, std::string& joined);
  bool is_sound(const Record& record, std::string_view where);
  Slots own_labels(const Record& record);
  bool find_device(const Record& record, const Record* envelope, Label& device);
  bool may_write_as(std::string_view device);
  Duration find_skew(const Record& record, const Record* envelope);
  bool find_time(const Record& record, const Record* envelope, RecordTime& when);
  bool find_promise(const Record& record, std::optional<Time>& promise);
  bool read_device_time(const Record::Found& found, Time& time);
  bool read_time(const Record::Found& found, Time& time);
  bool find_value(const Record& record, const Record::Number*& value);

  bool fail_on_device(std::string_view device);
  template <typename... Values>
  bool fail(fmt::format_string<Values...> format, Values&&... values);

  const ReadOptions& options_;
  const FieldRoles& roles_;
  RecordWriter writer_;
  Origin origin_;
  const Archived* archived_ = nullptr;

  Duration skew_{};  // Added to the times that the record gives.
  std::string problem_;
  std::string joined_device_;
  std::string joined_name_;
  std::string joined_id_;
};

}  // namespace tidemark
