// How records look on the wire.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "bench/end_to_end/load/fleet.hpp"
#include "bench/end_to_end/load/shape.hpp"

namespace tidemark::load {

enum class Format : std::uint8_t { json, influx, influx_values };

// Line protocol ignores the shape's style and framing.
std::string encode_upload(std::span<const Record> records, const Shape& shape, Format format);

std::string_view upload_target(const Shape& shape, Format format);

std::string encode_promise(std::string_view device, Time watermark, RecordStyle style);

}  // namespace tidemark::load
