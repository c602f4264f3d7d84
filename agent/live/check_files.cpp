#include "agent/live/check_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "agent/live/credential_files.hpp"

namespace tidemark {
namespace {

namespace fs = std::filesystem;

bool is_absent(const fs::path& path) {
  return ::access(path.c_str(), F_OK) != 0 && errno == ENOENT;
}

void require_access(std::string_view flag, const fs::path& path, int mode) {
  if (::access(path.c_str(), mode) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  throw UsageError(fmt::format("{}: cannot write to {}: {}", flag, path.string(), cause));
}

// The slash at the end makes the kernel refuse anything but a folder.
void require_folder(std::string_view flag, const fs::path& path) {
  require_access(flag, path / "", R_OK | W_OK | X_OK);
}

// The agent makes it, and any missing folders above it.
void check_state_folder(fs::path path) {
  while (is_absent(path)) path = path.parent_path();
  require_folder("--state-dir", path);
}

void check_side_file(const fs::path& path, const fs::path& state_folder) {
  if (!is_absent(path)) {
    require_access("--side-output", path, R_OK | W_OK);
    if (fs::is_directory(path))
      throw UsageError("--side-output: " + path.string() + " is a folder");
    return;
  }
  const std::string folder = (path.parent_path() / "").lexically_normal();
  const bool comes_with_state =
      is_absent(folder) && (state_folder / "").lexically_normal().string().starts_with(folder);
  if (!comes_with_state) require_folder("--side-output", folder);
}

}  // namespace

void check_files(const AgentOptions& options) {
  const CredentialFiles credentials(options.security);
  const fs::path state_folder = fs::absolute(options.state_folder);
  check_state_folder(state_folder);
  const std::string& side = options.upstream.side;
  if (side.empty()) throw UsageError("--side-output: the path is empty");
  if (side != "-" && !is_url(side)) check_side_file(fs::absolute(side), state_folder);
}

}  // namespace tidemark
