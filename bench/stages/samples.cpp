#include "bench/stages/samples.hpp"

#include <fmt/format.h>

#include <random>

#include "pipeline/text.hpp"
#include "protocols/json/json_reader.hpp"

namespace tidemark::bench {
namespace {

constexpr int devices = 1000;
constexpr std::array names{"temperature", "humidity", "pressure", "voltage"};

std::string make_record(Layout layout, int upload, int index, std::mt19937& random) {
  const int sent = upload * records_per_upload + index;
  const bool gateway = layout == Layout::gateway;
  const int device = (gateway ? sent : upload) % devices;
  const int nth = gateway ? sent / devices : upload / devices * records_per_upload + index;
  const Time time = start + std::chrono::seconds{nth / 4} + Duration{device};
  const char* name = names.at(nth % 4);
  const double value = static_cast<double>(random() % 10'000) / 100;

  if (layout == Layout::envelope)
    return fmt::format(R"({{"ts":{},"name":"{}","value":{}}})", epoch_ms(time), name, value);
  if (layout == Layout::text) {
    return fmt::format(
        R"({{"device_id":"dev-{:06}","ts":"{}","name":"{}","value":"{}","region":"eu-west","fw":"1.3.2"}})",
        device, describe(time), name, value);
  }
  if (layout == Layout::shuffled && random() % 2 == 0) {
    return fmt::format(
        R"({{"value": {}, "fw": "1.3.2", "name": "{}", "region": "eu\/west", "ts": {}, "device_id": "dev-{:06}"}})",
        value, name, epoch_ms(time), device);
  }
  auto record = fmt::format(
      R"({{"device_id":"dev-{:06}","ts":{},"name":"{}","value":{},"region":"eu-west","fw":"1.3.2"}})",
      device, epoch_ms(time), name, value);
  if (layout == Layout::broken_lines && random() % 100 == 0)
    record.resize(1 + random() % (record.size() - 1));
  return record;
}

}  // namespace

std::vector<std::string> make_uploads(Layout layout, int count) {
  std::mt19937 random(count);
  std::vector<std::string> uploads;
  for (int upload = 0; upload < count; ++upload) {
    std::vector<std::string> records(records_per_upload);
    for (int index = 0; index < records_per_upload; ++index)
      records[index] = make_record(layout, upload, index, random);
    std::string& text = uploads.emplace_back();
    if (layout == Layout::array) {
      text = fmt::format("[{}]", fmt::join(records, ","));
    } else if (layout == Layout::envelope) {
      text = fmt::format(R"({{"device_id":"dev-{:06}","readings":[{}]}})", upload % devices,
                         fmt::join(records, ","));
    } else {
      text = fmt::format("{}\n", fmt::join(records, "\n"));
    }
    text.reserve(text.size() + padding_bytes);
  }
  return uploads;
}

std::vector<Batch> make_batches(Layout layout, int uploads) {
  constexpr std::size_t uploads_per_batch = 32;
  const ReadOptions options;
  JsonReader reader(options);
  BatchBuilder builder;
  std::vector<Batch> batches;
  std::size_t read = 0;
  for (const std::string& upload : make_uploads(layout, uploads)) {
    std::ignore = reader.read_request(upload, {.now = start}, builder);
    if (++read % uploads_per_batch == 0) batches.push_back(builder.take());
  }
  return batches;
}

}  // namespace tidemark::bench
