#include "bench/end_to_end/load/json_record.hpp"

#include <fmt/chrono.h>
#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <random>
#include <stdexcept>

namespace tidemark::load {
namespace {

std::string plain(std::string_view device, const auto& time, std::string_view name,
                  std::string_view value, std::string_view more_fields = "") {
  return fmt::format(FMT_COMPILE(R"({{"device_id":"{}","ts":{},"name":"{}","value":{},{}{}}})"),
                     device, time, name, value, metadata, more_fields);
}

std::string in_quotes(const auto& text) { return fmt::format("\"{}\"", text); }

std::string escape_first(std::string_view text) {
  return fmt::format("\\u{:04x}{}", int{text.front()}, text.substr(1));
}

// No value in the record holds a comma.
std::string reorder(std::string_view record, std::uint64_t seed) {
  std::array<std::string_view, 6> fields;
  record.remove_prefix(1);
  for (std::string_view& field : fields) {
    field = record.substr(0, record.find_first_of(",}"));
    record.remove_prefix(field.size() + 1);
  }
  std::ranges::shuffle(fields, std::minstd_rand(seed));
  return fmt::format("{{{}}}", fmt::join(fields, ","));
}

// A track call, with the context that a phone's SDK adds to each.
std::string segment_call(const Record& record) {
  return fmt::format(
      R"({{"type":"track","event":"{}","anonymousId":"{}","messageId":"{}","timestamp":"{}",)"
      R"("properties":{{"sku":"SKU-{}","price":{},"currency":"EUR"}},"integrations":{{}},)"
      R"("context":{{"library":{{"name":"analytics-kotlin","version":"1.16.3"}},)"
      R"("app":{{"name":"Shop","version":"4.2.0","build":"420"}},)"
      R"("os":{{"name":"Android","version":"14"}},"device":{{"model":"Pixel 8","type":"android"}},)"
      R"("screen":{{"width":1080,"height":2400,"density":2.625}},)"
      R"("network":{{"wifi":true,"cellular":false}},"locale":"en-GB","timezone":"Europe/London"}}}})",
      record.readings[0].series, record.device, uuid(record.random_bits), rfc3339(record.time),
      record.user(), decimal(record.readings[1]));
}

// Has none of the default names. Its time is in seconds, and one field comes and goes.
std::string foreign(const Record& record) {
  const auto time = record.time.time_since_epoch().count();
  return fmt::format(
      R"({{"sample":{{"unit":"SI","amount":{}}},{}"channel":"{}","observed":{}.{:03},)"
      R"("asset":{{"urn":"{}"}}}})",
      decimal(record.readings[0]), record.random_bits[0] % 8 == 0 ? R"("quality":"fair",)" : "",
      record.readings[0].series, time / 1000, time % 1000, record.device);
}

std::string whole_record(const Record& record, RecordStyle style) {
  if (style == RecordStyle::segment) return segment_call(record);
  const auto device = record.device;
  const auto time = record.time.time_since_epoch().count();
  const auto name = record.readings[0].series;
  const auto value = decimal(record.readings[0]);

  switch (style) {
    case RecordStyle::plain:
      return plain(device, time, name, value);
    case RecordStyle::with_id:
      return plain(device, time, name, value,
                   ",\"message_id\":" + in_quotes(uuid(record.random_bits)));
    case RecordStyle::with_user:
      return plain(device, time, name, value, fmt::format(R"(,"user":"u{}")", record.user()));
    case RecordStyle::reordered:
      return reorder(plain(device, time, name, value), record.random_bits[0]);
    case RecordStyle::escaped:
      return plain(escape_first(device), time, escape_first(name), value, R"(,"unit":"m\/s")");
    case RecordStyle::rfc3339:
      return plain(device, in_quotes(rfc3339(record.time)), name, value);
    case RecordStyle::quoted:
      return plain(device, in_quotes(time), name, in_quotes(value));
    case RecordStyle::foreign:
      return foreign(record);
    case RecordStyle::bare:
      return fmt::format(R"({{"ts":{},"name":"{}","value":{}}})", time, name, value);
    case RecordStyle::wide:
      return fmt::format(R"({{"device_id":"{}","ts":{},"temperature":{},"humidity":{},)"
                         R"("power":{{"voltage":{},"current":{}}},{}}})",
                         device, time, value, decimal(record.readings[1]),
                         decimal(record.readings[2]), decimal(record.readings[3]), metadata);
    case RecordStyle::shuffled:
      if (record.random_bits[0] % 2 == 0) return plain(device, time, name, value);
      return fmt::format(R"({{ "value": {}, "fw": "1.3.2", "name": "{}", )"
                         R"("region": "eu\u002dwest", "ts": {}, "device_id": "{}" }})",
                         value, name, time, device);
    default:
      throw std::logic_error("unknown record style");
  }
}

}  // namespace

std::string json_record(const Record& record, RecordStyle style) {
  std::string text = whole_record(record, style);
  // Cut anywhere, as when a device loses power while it writes.
  if (record.is_broken) text.resize(1 + record.random_bits[0] % (text.size() - 1));
  return text;
}

std::string decimal(const Reading& reading) {
  const std::int64_t hundredths = reading.hundredths.value_or(0);
  return fmt::format(FMT_COMPILE("{}.{:02}"), hundredths / 100, hundredths % 100);
}

std::string rfc3339(Time time) {
  const auto milliseconds = time.time_since_epoch().count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds / 1000), milliseconds % 1000);
}

}  // namespace tidemark::load
