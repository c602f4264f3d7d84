#pragma once

#include "pipeline/observe/sightings.hpp"
#include "pipeline/windows/query_state.hpp"

// Reads devices out of a query's state, and changes nothing in it.
namespace tidemark {

WindowValues values_of(const QueryState& state, const WindowId& id, const Totals& totals);

// Without its windows. Nothing if the query does not know the device.
std::optional<DeviceView> view_device(const QueryState& state, std::string_view device,
                                      const Clock& now);
// The newest few of each of its series.
std::vector<HeldWindow> view_windows(const QueryState& state, std::string_view device);

// Finds the devices with the lowest watermarks. Each look goes through the next part of a large
// fleet, and through those that were lowest at the last look.
class Laggards {
 public:
  explicit Laggards(std::size_t devices_per_look) : devices_per_look_(devices_per_look) {}

  std::vector<DeviceView> look(const QueryState& state, const Clock& now);

 private:
  void sweep(const GroupTable& table);

  const std::size_t devices_per_look_;
  std::string next_device_;
  std::vector<std::string> lowest_;
};

}  // namespace tidemark
