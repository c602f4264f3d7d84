#include "bench/end_to_end/load/fleet.hpp"

#include <fmt/core.h>

#include <random>

namespace tidemark::load {
namespace {

std::vector<std::string> series_names(RecordStyle style) {
  std::vector<std::string> names;
  if (style == RecordStyle::segment) {
    for (const std::string event :
         {"Product Viewed", "Product Added", "Checkout Started", "Order Completed"}) {
      names.insert(names.end(), {event, event + ".properties.price"});
    }
  } else if (style == RecordStyle::foreign) {
    for (const auto* part : {"boom", "bucket", "swing", "travel"}) {
      for (const auto* quantity : {"flow", "rpm", "load", "torque", "oil_temperature",
                                   "inlet_pressure", "outlet_pressure", "vibration_rms"}) {
        names.push_back(fmt::format("hydraulics/{}/{}", part, quantity));
      }
    }
  } else {
    names = {"temperature", "humidity", "power.voltage", "power.current"};
  }
  return names;
}

std::string device_name(RecordStyle style, std::size_t index, RandomBits bits) {
  if (style == RecordStyle::segment) return uuid(bits);
  if (style == RecordStyle::foreign) return "urn:example:plant:excavator:" + uuid(bits);
  return fmt::format("dev-{:06}", index);
}

}  // namespace

Fleet name_fleet(const Shape& shape, std::uint64_t seed) {
  Fleet fleet{.devices = {}, .series = series_names(shape.style)};
  std::mt19937_64 random(~seed);
  while (fleet.devices.size() < shape.devices() + (shape.has_backlog ? 1 : 0)) {
    fleet.devices.push_back(device_name(shape.style, fleet.devices.size(), {random(), random()}));
  }
  return fleet;
}

std::string uuid(RandomBits bits) {
  const auto [high, low] = bits;
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32, (high >> 16) & 0xffff,
                     high & 0xfff, 0x8000 | (low >> 50), low & 0xffff'ffff'ffff);
}

}  // namespace tidemark::load
