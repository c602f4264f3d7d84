#pragma once

#include "agent/status/answer.hpp"

// Each parameter is named for the path that it is the answer of.
namespace tidemark::status {

// Rates are of the time between the two answers.
void print_agent(const Answer& earlier_status, const Answer& status);
void print_recent_side_output(const Answer& activity);
void print_device(const Answer& device, const Answer& status);

// What is wrong with the whole agent, and what to do about it.
std::vector<std::string> agent_findings(const Answer& status);
// Why a device's results may differ from what it sent.
std::vector<std::string> device_findings(const Answer& device, const Answer& status);

}  // namespace tidemark::status
