#include "bench/end_to_end/load/shape.hpp"

#include <algorithm>
#include <cmath>

namespace tidemark::load {

std::size_t Shape::readings_per_record() const {
  if (style == RecordStyle::segment) return 2;  // The event, and its price.
  return style == RecordStyle::wide ? 4 : 1;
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
      {"reordered", {.style = RecordStyle::reordered}},
      {"escapes", {.style = RecordStyle::escaped}},
      {"rfc3339", {.style = RecordStyle::rfc3339}},
      {"quoted", {.style = RecordStyle::quoted}},
      {"broken", {.has_broken_lines = true}},
      {"large",
       {.senders = 7,
        .devices_per_sender = 1'480,
        .records_per_upload = 148'000,
        .records_per_turn = 100}},
      {"untuned",
       {.senders = 1'700,
        .uploads_per_sender = 15,
        .records_per_upload = 157,
        .style = RecordStyle::foreign}},
      {"segment",
       {.uploads_per_sender = 5,
        .records_per_upload = 20,
        .style = RecordStyle::segment,
        .framing = Framing::segment_batch}},
      {"backlog", {.senders = 2'500, .has_backlog = true}},
  };
  return shapes;
}

}  // namespace tidemark::load
