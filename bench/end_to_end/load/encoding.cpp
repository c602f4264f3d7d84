#include "bench/end_to_end/load/encoding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "bench/end_to_end/load/json_record.hpp"

namespace tidemark::load {
namespace {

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
      return fmt::format("{{\"device_id\":\"{}\",{},\"readings\":[{}]}}\n", records.front().device,
                         metadata, fmt::join(texts, ","));
    case Framing::segment_batch:
      return fmt::format(R"({{"batch":[{}],"sentAt":"{}","writeKey":"bench"}})",
                         fmt::join(texts, ","), rfc3339(records.back().time));
  }
  throw std::logic_error("unknown framing");
}

// One line for each record, which suits vmagent best.
std::string influx_upload(std::span<const Record> records) {
  fmt::memory_buffer lines;
  const fmt::appender out(lines);
  for (const Record& record : records) {
    fmt::format_to(out, "m,device_id={},fw=1.3.2,region=eu-west", record.device);
    char separator = ' ';
    for (const Reading& reading : record.readings) {
      fmt::format_to(out, "{}{}={}", separator, reading.series, decimal(reading));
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
      lines += fmt::format("{},device_id={},fw=1.3.2,region=eu-west value={} {}\n", reading.series,
                           record.device, decimal(reading), record.time.time_since_epoch().count());
    }
  }
  return lines;
}

}  // namespace

std::string encode_upload(std::span<const Record> records, const Shape& shape, Format format) {
  if (format == Format::json) return json_upload(records, shape);
  return format == Format::influx ? influx_upload(records) : influx_values_upload(records);
}

std::string_view upload_target(const Shape& shape, Format format) {
  if (format != Format::json) return "/write?precision=ms";
  return shape.framing == Framing::segment_batch ? "/v1/batch" : "/v1/events";
}

std::string encode_promise(std::string_view device, Time watermark, RecordStyle style) {
  const std::string naming = style == RecordStyle::foreign
                                 ? fmt::format(R"("asset":{{"urn":"{}"}})", device)
                                 : fmt::format(R"("device_id":"{}")", device);
  return fmt::format("{{{},\"watermark\":{}}}\n", naming, watermark.time_since_epoch().count());
}

}  // namespace tidemark::load
