// How long replies and results took.
#pragma once

#include <string>
#include <vector>

#include "bench/end_to_end/load/http_sender.hpp"
#include "bench/end_to_end/load/workload.hpp"

namespace tidemark::load {

using Delays = std::vector<Clock::duration>;

// From when each upload was due until it was accepted, for those that were due in [from, to].
Delays reply_delays(const Replies& replies, Clock::time_point from, Clock::time_point to);

// From when the upload that closed each window was due until its first pane was collected. Each
// sender must be one device. Windows that only a promise closed are left out.
Delays result_delays(const Workload& workload, const Replies& replies);

// A JSON object of percentiles. Throws if there are no delays.
std::string summarize(Delays delays);

double seconds(Clock::duration duration);

}  // namespace tidemark::load
