#pragma once

#include "agent/flags/setting.hpp"

namespace tidemark {

std::vector<std::string> preset_names();
// Throws std::invalid_argument for an unknown name.
Settings preset_settings(const std::string& name);

}  // namespace tidemark
