#include "bench/end_to_end/load/shape.hpp"

#include <algorithm>
#include <cmath>

#include "bench/end_to_end/load/fleet.hpp"

namespace tidemark::load {

std::size_t Shape::readings_per_record() const {
  return style == RecordStyle::wide ? series_names.size() : 1;
}

Shape Shape::scaled(Dimension dimension, double factor) const {
  Shape result = *this;
  auto& count = dimension == Dimension::devices ? result.senders : result.uploads_per_sender;
  count = static_cast<std::size_t>(std::max(1.0, std::round(static_cast<double>(count) * factor)));
  return result;
}

const std::map<std::string, Shape>& named_shapes() {
  static const std::map<std::string, Shape> shapes{
      {"batched", {}},
      {"array", {.framing = Framing::array}},
      {"envelope", {.style = RecordStyle::bare, .framing = Framing::envelope}},
      {"wide", {.uploads_per_sender = 1, .style = RecordStyle::wide}},
      {"gateway", {.senders = 100, .devices_per_sender = 100, .uploads_per_sender = 400}},
      {"shuffled", {.style = RecordStyle::shuffled}},
      {"single", {.senders = 1'000, .uploads_per_sender = 120, .records_per_upload = 1}},
      {"million", {.senders = 250'000, .uploads_per_sender = 1, .records_per_upload = 8}},
      {"gzip", {.gzip = true}},
      {"ids", {.style = RecordStyle::with_id}},
      {"history", {.senders = 1'000, .uploads_per_sender = 40}},
      {"bursts", {.in_bursts = true}},
      {"users", {.style = RecordStyle::with_user}},
      {"hot", {.one_series = true}},
  };
  return shapes;
}

}  // namespace tidemark::load
