#pragma once

#include <string>
#include <string_view>

#include "bench/end_to_end/load/fleet.hpp"
#include "bench/end_to_end/load/shape.hpp"

namespace tidemark::load {

// Fields that most records carry and no query reads.
inline constexpr std::string_view metadata = R"("region":"eu-west","fw":"1.3.2")";

std::string json_record(const Record& record, RecordStyle style);

std::string decimal(const Reading& reading);
std::string rfc3339(Time time);

}  // namespace tidemark::load
