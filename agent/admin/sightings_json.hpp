#pragma once

#include "pipeline/observe/sightings.hpp"
#include "pipeline/query/rules.hpp"

namespace tidemark {

class JsonDocument;

// Writes the answers of /device, /activity and /search.
class SightingsJson {
 public:
  explicit SightingsJson(const Rules& rules);

  [[nodiscard]] std::string device(std::string_view id, Sightings seen, Time now) const;
  [[nodiscard]] std::string activity(std::string_view watched, Sightings seen, Time now) const;
  [[nodiscard]] static std::string search(Sightings seen);

 private:
  void add_window(JsonDocument& json, std::uint32_t query, const WindowValues& window) const;
  void add_view(JsonDocument& json, const DeviceView& view) const;
  void add_note(JsonDocument& json, const SetAsideNote& note) const;
  void add_pane(JsonDocument& json, const PaneSighting& pane) const;

  const Rules& rules_;
  std::vector<std::vector<std::string>> columns_;  // Of each query.
};

}  // namespace tidemark
