#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "pipeline/time.hpp"

namespace tidemark {

// An index into the texts of one batch.
using TextId = std::uint32_t;

inline constexpr std::size_t longest_name_bytes = 512;  // Of a device or a series.

// Why a reading or record does not count. The numbers are stored.
enum class Reason : std::uint8_t { none, invalid, future, too_old, late, over_limit };

inline constexpr std::array<std::string_view, 6> reason_names{"none",    "invalid", "future",
                                                              "too_old", "late",    "over_limit"};

constexpr std::string_view name_of(Reason reason) {
  return reason_names.at(static_cast<std::size_t>(reason));
}

// One record becomes its fields and its text if a query needs them, its id if it has one, its
// readings, and its promise if it makes one. Events go to the journal byte for byte.
struct Event {
  enum class Kind : std::uint8_t {
    reading,
    valueless,
    filtered,  // A record with no reading left after --fields. It still moves the watermark.
    promise,
    id,        // `value` holds the bits of the record's fingerprint.
    invalid,   // `name` is the message, and the text after it the raw record.
    fields,    // `name` is the packed columns of the run's records from here on.
    original,  // `name` is the next record as JSON, and its envelope as a packed field.
  };
  enum class Role : std::uint8_t { opens_record, continues_record, outside_records };

  Time time{};
  double value = 0;
  TextId name = 0;
  Kind kind = Kind::reading;
  Role role = Role::continues_record;
  bool stamped = false;  // The record had no time, so `time` is its arrival.
  Reason set_aside = Reason::none;

  [[nodiscard]] bool is_reading() const { return kind <= Kind::valueless; }
  [[nodiscard]] bool describes_record() const { return kind >= Kind::fields; }
};
static_assert(sizeof(Event) == 24);

// Consecutive events of one device within one upload: the unit that is routed to a shard.
struct Run {
  TextId device = 0;
  std::uint16_t events = 0;
  bool opens_upload : 1 = false;
  bool continues : 1 = false;  // The run before was full, perhaps in the middle of a record.
  std::uint8_t unused : 6 = 0;
  bool duplicate = false;  // Its upload repeats a known Idempotency-Key.
};
static_assert(sizeof(Run) == 8);

}  // namespace tidemark
