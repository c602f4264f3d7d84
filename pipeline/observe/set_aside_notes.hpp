#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <list>

#include "pipeline/hash.hpp"
#include "pipeline/observe/sightings.hpp"

namespace tidemark {

// A note on each of the devices that most recently had something set aside.
class SetAsideNotes {
 public:
  explicit SetAsideNotes(std::size_t most_devices) : most_devices_(most_devices) {}

  // The note is valid until the next call.
  SetAsideNote& add(std::string_view device, const SideRecord& record);

  [[nodiscard]] const SetAsideNote* find(std::string_view device) const;
  [[nodiscard]] const std::list<SetAsideNote>& newest_first() const { return notes_; }

 private:
  void bring_to_front(std::string_view device);

  const std::size_t most_devices_;
  std::list<SetAsideNote> notes_;
  boost::unordered_flat_map<std::string_view, std::list<SetAsideNote>::iterator, TextHash> places_;
};

}  // namespace tidemark
