#include "agent/files/batch_reader.hpp"

#include "pipeline/host_time.hpp"
#include "protocols/net/read_buffer.hpp"

namespace tidemark {
namespace {

constexpr std::size_t read_bytes = 256 * KiB;

}  // namespace

BatchReader::BatchReader(ReadOptions reading, std::function<void(Batch)> take)
    : reading_(std::move(reading)), take_(std::move(take)), present_(HostTime::now().wall) {
  reading_.max_body_bytes = largest_value_bytes;
  reading_.reads_archives = true;
}

Receipt BatchReader::read(const Read& read) {
  Credits unlimited(std::numeric_limits<std::int64_t>::max());
  ReadBuffer buffer(unlimited);
  StreamState stream;
  Receipt receipt;
  for (bool is_last = false; !is_last;) {
    while (buffer.capacity() < read_bytes || buffer.free_space().empty()) {
      std::ignore = buffer.grow(2 * largest_value_bytes);
    }
    const std::size_t bytes =
        read(buffer.free_space().first(std::min(read_bytes, buffer.free_space().size())));
    buffer.commit(bytes);
    is_last = bytes == 0;
    if (!is_last && !reader_.may_advance(buffer.text(), bytes)) continue;
    do {
      buffer.erase(0, reader_.read_stream(buffer.text(), is_last, stream,
                                          {Origin::Kind::replay, present_, {}}, builder_));
      if (!builder_.empty()) hand_over(receipt);
    } while (stream.has_more);
  }
  return receipt;
}

void BatchReader::hand_over(Receipt& receipt) {
  Batch batch = builder_.take();
  auto clock = batch.upload_clocks.begin();
  std::span<Event> rest = batch.events;
  for (auto run = batch.runs.begin(); run != batch.runs.end(); ++clock) {
    std::size_t events = run->events;
    for (++run; run != batch.runs.end() && !run->opens_upload; ++run) events += run->events;

    // With no arrival to go by, nothing is too old, and the future is what lies beyond the present.
    const bool has_arrival = clock->started();
    TimeLimits limits = reading_.time_limits;
    if (!has_arrival) limits = {.max_future = limits.max_future, .max_offline = forever};
    judge(batch, rest.first(events), has_arrival ? advance_clock(clock->wall) : present_, limits,
          receipt);
    if (has_arrival) *clock = clock_;
    rest = rest.subspan(events);
  }
  take_(std::move(batch));
}

Time BatchReader::advance_clock(Time received_at) {
  if (received_at > clock_.wall) {
    clock_ = {received_at, clock_.started() ? clock_.elapsed + (received_at - clock_.wall) : 0ms};
  }
  return clock_.wall;
}

}  // namespace tidemark
