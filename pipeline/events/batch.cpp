#include "pipeline/events/batch.hpp"

#include <algorithm>

namespace tidemark {

std::size_t Batch::count_records() const {
  return std::ranges::count(events, Event::Role::opens_record, &Event::role);
}

std::string_view Batch::device_of_invalid(const Event& event) const {
  const auto place = static_cast<std::size_t>(&event - events.data());
  const auto next = std::ranges::upper_bound(culprits, place, {}, &Culprit::first_event);
  return next == culprits.begin() ? std::string_view() : std::prev(next)->device;
}

Batch::Parts Batch::parts() const {
  return {bytes_of(events), bytes_of(runs), bytes_of(keyed_uploads), bytes_of(text_ends),
          characters};
}

Batch::PartSizes Batch::part_sizes() const {
  PartSizes sizes{};
  std::ranges::transform(parts(), sizes.begin(), &std::string_view::size);
  return sizes;
}

Batch Batch::read(ByteReader& reader) {
  const auto [events, runs, keyed_uploads, text_ends, characters] = reader.read<PartSizes>();
  Batch batch;
  reader.read_array(batch.events, events / sizeof(Event));
  reader.read_array(batch.runs, runs / sizeof(Run));
  reader.read_array(batch.keyed_uploads, keyed_uploads / sizeof(KeyedUpload));
  reader.read_array(batch.text_ends, text_ends / sizeof(std::uint32_t));
  batch.characters = reader.take(characters);
  for (TextId id = 0; id < batch.text_ends.size(); ++id) {
    batch.text_hashes.push_back(hash_of(batch.text(id)));
  }
  return batch;
}

}  // namespace tidemark
