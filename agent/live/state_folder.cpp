#include "agent/live/state_folder.hpp"

#include <spdlog/spdlog.h>

namespace tidemark {

std::unique_ptr<Folder> open_private_folder(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  constexpr auto others = fs::perms::group_all | fs::perms::others_all;
  auto folder = open_folder(path, Access::exclusive);
  const fs::perms mode = fs::status(path).permissions();
  // One that holds anything already may serve another purpose too, as /tmp does.
  std::error_code not_ours;
  if ((mode & fs::perms::sticky_bit) == fs::perms::none && fs::is_empty(path))
    fs::permissions(path, others, fs::perm_options::remove, not_ours);
  if ((fs::status(path).permissions() & others) != fs::perms::none)
    spdlog::warn("other users have access to the state folder; run chmod 700 {}", path.string());
  return folder;
}

}  // namespace tidemark
