#pragma once

#include <string>

#include "pipeline/events/judge.hpp"

// The replies that senders get, each one line.
namespace tidemark {

std::string to_json(const Receipt& receipt);
std::string error_json(std::string_view message);

}  // namespace tidemark
