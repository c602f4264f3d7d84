#include "bench/end_to_end/load/encoding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace tidemark::load {
namespace {

constexpr std::string_view metadata = R"("region":"eu-west","fw":"1.3.2")";

std::string decimal(const Reading& reading) {
  return fmt::format("{}.{:02}", reading.hundredths / 100, reading.hundredths % 100);
}

std::string uuid(const Record& record) {
  const auto [high, low] = record.random_bits;
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xffff,
                     high & 0xfff, 0x8000 | (low >> 50), low & 0xffff'ffff'ffff);
}

std::string json_record(const Record& record, RecordStyle style) {
  const auto device = device_name(record.device);
  const auto time = record.time.time_since_epoch().count();
  const auto name = series_names[record.readings[0].series];
  const auto value = decimal(record.readings[0]);
  const auto plain = [&](std::string_view more_fields) {
    return fmt::format(R"({{"device_id":"{}","ts":{},"name":"{}","value":{},{}{}}})", device, time,
                       name, value, metadata, more_fields);
  };

  switch (style) {
    case RecordStyle::plain:
      return plain("");
    case RecordStyle::with_id:
      return plain(fmt::format(R"(,"message_id":"{}")", uuid(record)));
    case RecordStyle::with_user:
      return plain(fmt::format(R"(,"user":"u{}")", record.user()));
    case RecordStyle::bare:
      return fmt::format(R"({{"ts":{},"name":"{}","value":{}}})", time, name, value);
    case RecordStyle::wide:
      return fmt::format(R"({{"device_id":"{}","ts":{},"temperature":{},"humidity":{},)"
                         R"("power":{{"voltage":{},"current":{}}},{}}})",
                         device, time, value, decimal(record.readings[1]),
                         decimal(record.readings[2]), decimal(record.readings[3]), metadata);
    case RecordStyle::shuffled:
      if (record.random_bits[0] % 2 == 0) return plain("");
      return fmt::format(R"({{ "value": {}, "fw": "1.3.2", "name": "{}", )"
                         R"("region": "eu\u002dwest", "ts": {}, "device_id": "{}" }})",
                         value, name, time, device);
  }
  throw std::logic_error("unknown record style");
}

std::string json_upload(std::span<const Record> records, const Shape& shape) {
  std::vector<std::string> texts(records.size());
  std::ranges::transform(records, texts.begin(),
                         [&](const Record& record) { return json_record(record, shape.style); });
  switch (shape.framing) {
    case Framing::lines:
      return fmt::format("{}\n", fmt::join(texts, "\n"));
    case Framing::array:
      return fmt::format("[{}]\n", fmt::join(texts, ","));
    case Framing::envelope:
      return fmt::format("{{\"device_id\":\"{}\",{},\"readings\":[{}]}}\n",
                         device_name(records.front().device), metadata, fmt::join(texts, ","));
  }
  throw std::logic_error("unknown framing");
}

// One line for each record. Ids are left out: vmagent would only pay for them as labels.
std::string influx_upload(std::span<const Record> records) {
  fmt::memory_buffer lines;
  const fmt::appender out(lines);
  for (const Record& record : records) {
    fmt::format_to(out, "m,device_id={},fw=1.3.2,region=eu-west", device_name(record.device));
    char separator = ' ';
    for (const Reading& reading : record.readings) {
      fmt::format_to(out, "{}{}={}", separator, series_names[reading.series], decimal(reading));
      separator = ',';
    }
    fmt::format_to(out, " {}\n", record.time.time_since_epoch().count());
  }
  return fmt::to_string(lines);
}

// One line for each reading, so that the series have the names that they have in JSON.
std::string influx_values_upload(std::span<const Record> records) {
  std::string lines;
  for (const Record& record : records) {
    for (const Reading& reading : record.readings) {
      lines += fmt::format("{},device_id={},fw=1.3.2,region=eu-west value={} {}\n",
                           series_names[reading.series], device_name(record.device),
                           decimal(reading), record.time.time_since_epoch().count());
    }
  }
  return lines;
}

}  // namespace

std::string encode_upload(std::span<const Record> records, const Shape& shape, Format format) {
  if (format == Format::json) return json_upload(records, shape);
  return format == Format::influx ? influx_upload(records) : influx_values_upload(records);
}

std::string encode_promise(std::size_t device, Time watermark) {
  return fmt::format("{{\"device_id\":\"{}\",\"watermark\":{}}}\n", device_name(device),
                     watermark.time_since_epoch().count());
}

}  // namespace tidemark::load
