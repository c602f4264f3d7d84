#pragma once

#include <filesystem>
#include <memory>

#include "pipeline/delivery/destination.hpp"
#include "protocols/http/http_client.hpp"

namespace tidemark {

inline bool is_url(const std::string& destination) {
  return destination.find("://") != std::string::npos;
}

std::unique_ptr<Destination> make_collector(const Url& url);
std::unique_ptr<Destination> make_standard_output();
// Opened anew for each write, so it can be rotated by renaming. Throws if it cannot be opened now.
std::unique_ptr<Destination> make_file(const std::filesystem::path& path);

}  // namespace tidemark
