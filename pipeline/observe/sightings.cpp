#include "pipeline/observe/sightings.hpp"

#include <algorithm>

namespace tidemark {
namespace {

template <typename T>
void append(std::vector<T>& all, std::vector<T>& more) {
  std::ranges::move(more, std::back_inserter(all));
}

// A device's shard, the one that gets invalid records and the combiner may each have a note on it.
std::vector<SetAsideNote> join_by_device(std::vector<SetAsideNote> notes) {
  std::ranges::stable_sort(notes, std::greater{}, &SetAsideNote::at);
  std::vector<SetAsideNote> joined;
  for (SetAsideNote& note : notes) {
    const auto newer = std::ranges::find(joined, note.device, &SetAsideNote::device);
    if (newer != joined.end()) {
      newer->counts.merge(note.counts);
    } else if (joined.size() < Sightings::most_notes) {
      joined.push_back(std::move(note));
    }
  }
  return joined;
}

}  // namespace

void Sightings::merge(Sightings other) {
  is_complete = is_complete && other.is_complete;
  append(views, other.views);
  append(notes, other.notes);
  append(samples, other.samples);
  append(watched_samples, other.watched_samples);
  append(watched_panes, other.watched_panes);
  append(names, other.names);
}

void Sightings::put_in_order() {
  std::ranges::stable_sort(samples, {}, &Sample::arrival);
  std::ranges::stable_sort(watched_samples, {}, &Sample::arrival);
  notes = join_by_device(std::move(notes));
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
}

}  // namespace tidemark
