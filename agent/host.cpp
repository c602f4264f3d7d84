#include "agent/host.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "pipeline/text.hpp"

namespace tidemark {
namespace {

namespace fs = std::filesystem;

const fs::path cgroup_root = "/sys/fs/cgroup";

// The process's own cgroup and those above it, any of which may set a limit.
std::vector<fs::path> cgroup_folders() {
  std::vector<fs::path> folders{cgroup_root};
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    if (!line.starts_with("0::/")) continue;
    for (const auto& part : fs::path(line.substr(4))) folders.push_back(folders.back() / part);
  }
  return folders;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return valid_prefix(name.data(), name.size());
}

std::uint32_t usable_cores() {
  cpu_set_t allowed;
  std::uint64_t cores =
      ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  for (const auto& folder : cgroup_folders()) {
    std::uint64_t quota = 0;
    std::uint64_t period = 0;
    if (std::ifstream(folder / "cpu.max") >> quota >> period)
      cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<std::uint32_t>(cores);
}

std::uint64_t usable_memory_bytes() {
  auto bytes = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) *
               static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  const auto limit_by = [&](const fs::path& file) {
    if (std::uint64_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  };
  for (const auto& folder : cgroup_folders()) limit_by(folder / "memory.max");
  limit_by(cgroup_root / "memory/memory.limit_in_bytes");
  return bytes;
}

std::uint64_t raise_descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  return ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

fs::path default_state_folder() {
  // systemd joins several with colons.
  if (const auto folders = environment("STATE_DIRECTORY"); !folders.empty())
    return folders.substr(0, folders.find(':'));
  if (const fs::path state = environment("XDG_STATE_HOME"); !state.empty())
    return state / "tidemark";
  const fs::path home = environment("HOME");
  return home.empty() ? home : home / ".local/state/tidemark";
}

}  // namespace tidemark
