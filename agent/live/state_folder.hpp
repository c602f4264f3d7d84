#pragma once

#include "pipeline/storage/folder.hpp"

namespace tidemark {

// Opens the state folder for the agent, and closes it to other users.
std::unique_ptr<Folder> open_private_folder(const std::filesystem::path& path);

}  // namespace tidemark
