#include "bench/end_to_end/load/workload.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bench/end_to_end/load/gzip.hpp"

namespace tidemark::load {
namespace {

// Ending on every query's grid gives each run the same number of windows. The last of them must be
// over by now, for a promise to close it.
Time end_of_readings(const std::vector<Query>& queries) {
  Time::duration overhang{};
  std::int64_t grid = 1;
  for (const Query& query : queries) {
    overhang = std::max(overhang, query.window - query.slide);
    grid = std::lcm(grid, query.slide.count());
  }
  const Time end = std::chrono::floor<Time::duration>(std::chrono::system_clock::now()) - overhang;
  return end - end.time_since_epoch() % Time::duration(grid);
}

// Invents the fleet's records, whose times lead up to `end`.
class Generator {
 public:
  Generator(const Shape& shape, Time end, std::uint64_t seed)
      : shape_(shape),
        end_(end),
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
    Time time = start_ + second_of(reading_index) + phase;
    if (shape_.in_bursts)
      time -= std::chrono::ceil<std::chrono::duration<int, std::deca>>(end_ - time);
    for (Reading& reading : readings) {
      reading = {.series = shape_.one_series ? 0 : reading_index++ % series_names.size(),
                 .hundredths = static_cast<std::int64_t>(1000 + random_() % 9000)};
    }
    return {device, time, readings, {random_(), random_()}};
  }

  Shape shape_;
  Time end_;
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

Workload build_workload(const Shape& shape, Format format, const std::vector<Query>& queries,
                        std::uint64_t seed) {
  const Time end = end_of_readings(queries);
  Generator generator(shape, end, seed);
  Workload workload{.totals = Totals(queries)};
  workload.readings = {std::vector<Uploads>(shape.senders), format, shape.gzip};
  workload.promises =
      build_promises(shape.devices(), end + std::ranges::max(queries, {}, &Query::window).window);

  for (Uploads& uploads : workload.readings.senders) {
    while (uploads.size() < shape.uploads_per_sender) {
      const auto records = generator.next_upload();
      for (const Record& record : records) workload.totals.expect(record);
      std::string body = encode_upload(records, shape, format);
      workload.uncompressed_bytes += body.size();
      uploads.push_back(shape.gzip ? gzip(body) : std::move(body));
    }
  }
  workload.totals.make_windows();
  return workload;
}

}  // namespace tidemark::load
