#include "agent/admin/process_usage.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ctime>
#include <filesystem>
#include <fstream>

namespace tidemark {
namespace {

std::uint64_t count_descriptors() {
  constexpr const char* folder = "/proc/self/fd";
  // Since Linux 6.2 its size is the count, which spares listing thousands of connections.
  if (struct stat status{}; ::stat(folder, &status) == 0 && status.st_size > 0)
    return static_cast<std::uint64_t>(status.st_size);
  std::uint64_t count = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); entry != end(entry);
       entry.increment(error))
    ++count;
  return count == 0 ? 0 : count - 1;  // The listing took one.
}

}  // namespace

ProcessUsage ProcessUsage::measure() {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  rlimit descriptors{};
  ::getrlimit(RLIMIT_NOFILE, &descriptors);
  return {.cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
          .resident_bytes = resident_pages * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE)),
          .open_descriptors = count_descriptors(),
          .most_descriptors = descriptors.rlim_cur};
}

}  // namespace tidemark
