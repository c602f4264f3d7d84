#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

// What this host, and the cgroup that the process is in, offer.
namespace tidemark {

std::string host_name();
std::uint32_t usable_cores();
std::uint64_t usable_memory_bytes();

// Raises the soft limit to the hard one, and returns it.
std::uint64_t raise_descriptor_limit();

// $STATE_DIRECTORY, else $XDG_STATE_HOME/tidemark. Empty if the environment gives no hint.
std::filesystem::path default_state_folder();

}  // namespace tidemark
