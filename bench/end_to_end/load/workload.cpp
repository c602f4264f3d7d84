#include "bench/end_to_end/load/workload.hpp"

#include <chrono>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bench/end_to_end/load/gzip.hpp"

namespace tidemark::load {
namespace {

// Ending on the grid gives every run the same number of windows.
Time latest_window_end() {
  const auto now = std::chrono::floor<Time::duration>(std::chrono::system_clock::now());
  return now - now.time_since_epoch() % window_length;
}

// Invents the fleet's records, whose times lead up to `end`.
class Generator {
 public:
  Generator(const Shape& shape, Time end, std::uint64_t seed)
      : shape_(shape),
        start_(end - second_of(shape.readings() / shape.devices() - 1) - std::chrono::seconds(1)),
        random_(seed),
        records_(shape.records_per_upload),
        readings_(shape.records_per_upload * shape.readings_per_record()) {}

  // All of the first sender's uploads come first. The records are valid until the next call.
  std::span<const Record> next_upload() {
    const std::size_t width = shape_.readings_per_record();
    for (std::size_t slot = 0; slot < records_.size(); ++slot) {
      records_[slot] = next_record(std::span(readings_).subspan(slot * width, width));
    }
    return records_;
  }

 private:
  static std::chrono::seconds second_of(std::size_t reading_index) {
    return std::chrono::seconds(reading_index / series_names.size());
  }

  // A sender's devices take turns.
  Record next_record(std::span<Reading> readings) {
    const std::size_t records_per_sender = shape_.records() / shape_.senders;
    const std::size_t sender = records_made_ / records_per_sender;
    const std::size_t position = records_made_++ % records_per_sender;
    const std::size_t devices = shape_.devices_per_sender;
    const std::size_t device = sender * devices + position % devices;
    std::size_t reading_index = position / devices * readings.size();

    const std::chrono::milliseconds phase(device % 1000);
    const Time time = start_ + second_of(reading_index) + phase;
    for (Reading& reading : readings) {
      reading = {.series = reading_index++ % series_names.size(),
                 .hundredths = static_cast<std::int64_t>(1000 + random_() % 9000)};
    }
    return {device, time, readings, {random_(), random_()}};
  }

  Shape shape_;
  Time start_;
  // Its sequence is fixed by the standard, which that of the distributions is not.
  std::mt19937_64 random_;
  std::vector<Record> records_;
  std::vector<Reading> readings_;
  std::size_t records_made_ = 0;
};

Traffic build_promises(std::size_t devices, Time watermark) {
  constexpr std::size_t promises_per_upload = 100;
  Traffic traffic;
  for (std::size_t device = 0; device < devices; ++device) {
    if (device % promises_per_upload == 0) traffic.senders.emplace_back(1);
    traffic.senders.back().front() += encode_promise(device, watermark);
  }
  return traffic;
}

}  // namespace

Workload build_workload(const Shape& shape, Format format, std::uint64_t seed) {
  const Time end = latest_window_end();
  Generator generator(shape, end, seed);
  Workload workload;
  workload.readings = {std::vector<Uploads>(shape.senders), format, shape.gzip};
  workload.promises = build_promises(shape.devices(), end + window_length);

  for (Uploads& uploads : workload.readings.senders) {
    while (uploads.size() < shape.uploads_per_sender) {
      const auto records = generator.next_upload();
      for (const Record& record : records) workload.totals.expect(record);
      std::string body = encode_upload(records, shape, format);
      workload.uncompressed_bytes += body.size();
      uploads.push_back(shape.gzip ? gzip(body) : std::move(body));
    }
  }
  return workload;
}

}  // namespace tidemark::load
