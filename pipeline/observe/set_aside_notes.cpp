#include "pipeline/observe/set_aside_notes.hpp"

namespace tidemark {

// The raw text of an invalid record is left out, as it may hold a secret.
SetAsideNote& SetAsideNotes::add(std::string_view device, const SideRecord& record) {
  if (notes_.empty() || notes_.front().device != device) bring_to_front(device);
  SetAsideNote& note = notes_.front();
  ++note.counts[record.reason];
  note.at = record.received_at;
  note.newest_in_upload = long_ago;
  note.reason = record.reason;
  note.query = record.query;
  note.name = record.name;
  note.time = record.reason == Reason::invalid ? long_ago : record.time;
  note.value = record.value;
  note.watermark = record.reason == Reason::late ? record.watermark : long_ago;
  note.message = record.message;
  return note;
}

const SetAsideNote* SetAsideNotes::find(std::string_view device) const {
  const auto place = places_.find(device);
  return place == places_.end() ? nullptr : &*place->second;
}

void SetAsideNotes::bring_to_front(std::string_view device) {
  if (const auto place = places_.find(device); place != places_.end()) {
    notes_.splice(notes_.begin(), notes_, place->second);
    return;
  }
  if (notes_.size() == most_devices_) {
    places_.erase(notes_.back().device);
    notes_.pop_back();
  }
  notes_.push_front({.device = std::string(device)});
  places_.emplace(notes_.front().device, notes_.begin());
}

}  // namespace tidemark
