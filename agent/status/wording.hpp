#pragma once

#include <string>
#include <vector>

#include "pipeline/time.hpp"

// Figures and paragraphs, as the reports of `tidemark status` show them.
namespace tidemark::status {

// Without its sign, in at most two units.
std::string roughly(Duration duration);
// Such as "3s behind".
std::string offset(Duration ahead);
// Such as "3s ago, at 2027-01-02T03:04:05Z".
std::string ago(Time time, Time now);
// Such as "1,200 readings".
std::string amount(std::uint64_t count, std::string_view noun);

void print_fact(std::string_view title, const std::string& text);
// Prints nothing if there are no points.
void print_points(std::string_view heading, const std::vector<std::string>& points);

}  // namespace tidemark::status
