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
  Generator(const Shape& shape, std::span<const std::string> devices,
            std::span<const std::string> series, Time end, std::uint64_t seed)
      : shape_(shape),
        devices_(devices),
        series_(series),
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
  [[nodiscard]] std::chrono::seconds second_of(std::size_t reading_index) const {
    return std::chrono::seconds(reading_index / series_.size());
  }

  // A sender's devices take turns.
  Record next_record(std::span<Reading> readings) {
    const std::size_t records_per_sender = shape_.records() / shape_.senders;
    const std::size_t sender = records_made_ / records_per_sender;
    const std::size_t position = records_made_++ % records_per_sender;
    const std::size_t devices = shape_.devices_per_sender;
    const std::size_t run = shape_.records_per_turn;
    const std::size_t turn = position / run;
    const std::size_t device = sender * devices + turn % devices;
    std::size_t reading_index = (turn / devices * run + position % run) * readings.size();

    const std::chrono::milliseconds phase(device % 1000);
    Time time = start_ + second_of(reading_index) + phase;
    if (shape_.in_bursts)
      time -= std::chrono::ceil<std::chrono::duration<int, std::deca>>(end_ - time);
    for (Reading& reading : readings) {
      reading = {.series = series_[shape_.one_series ? 0 : reading_index++ % series_.size()],
                 .hundredths = static_cast<std::int64_t>(1000 + random_() % 9000)};
    }
    if (shape_.style == RecordStyle::segment) readings.front().hundredths.reset();
    const RandomBits bits{random_(), random_()};
    return {devices_[device], time, readings, bits, shape_.has_broken_lines && bits[1] % 100 == 0};
  }

  Shape shape_;
  std::span<const std::string> devices_;
  std::span<const std::string> series_;
  Time end_;
  Time start_;
  // Its sequence is fixed by the standard, which that of the distributions is not.
  std::mt19937_64 random_;
  std::vector<Record> records_;
  std::vector<Reading> readings_;
  std::size_t records_made_ = 0;
};

Traffic build_promises(const Fleet& fleet, Time watermark, RecordStyle style) {
  constexpr std::size_t promises_per_upload = 100;
  Traffic traffic;
  for (std::size_t device = 0; device < fleet.devices.size(); ++device) {
    if (device % promises_per_upload == 0) traffic.senders.emplace_back(1);
    traffic.senders.back().front().body += encode_promise(fleet.devices[device], watermark, style);
  }
  return traffic;
}

// Also adds it to the workload's totals.
Traffic build_traffic(const Shape& shape, Format format, Generator generator, Workload& workload) {
  Traffic traffic{std::vector<Uploads>(shape.senders), upload_target(shape, format), format,
                  shape.gzip};
  for (Uploads& uploads : traffic.senders) {
    while (uploads.size() < shape.uploads_per_sender) {
      const auto records = generator.next_upload();
      for (const Record& record : records) {
        workload.totals.expect(record);
        if (!record.is_broken) workload.intact_readings += record.readings.size();
      }
      std::string body = encode_upload(records, shape, format);
      workload.uncompressed_bytes += body.size();
      uploads.push_back({shape.gzip ? gzip(body) : std::move(body), records.back().time});
    }
  }
  return traffic;
}

}  // namespace

Workload build_workload(const Shape& shape, Format format, const std::vector<Query>& queries,
                        std::uint64_t seed) {
  const Time end = end_of_readings(queries);
  Workload workload{.fleet = name_fleet(shape, seed), .totals = Totals(queries)};
  const std::span devices(workload.fleet.devices);
  const auto build = [&](const Shape& part, std::span<const std::string> its_devices) {
    return build_traffic(part, format, {part, its_devices, workload.fleet.series, end, seed},
                         workload);
  };
  workload.readings = build(shape, devices);
  if (shape.has_backlog) workload.backlog = build(three_day_backlog, devices.last(1));
  workload.promises = build_promises(
      workload.fleet, end + std::ranges::max(queries, {}, &Query::window).window, shape.style);
  workload.totals.make_windows();
  return workload;
}

}  // namespace tidemark::load
