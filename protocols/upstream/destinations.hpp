#pragma once

#include <filesystem>
#include <memory>

#include "pipeline/delivery/destination.hpp"
#include "protocols/http/http_client.hpp"
#include "protocols/upstream/compressor.hpp"

namespace tidemark {

inline bool is_url(const std::string& destination) {
  return destination.find("://") != std::string::npos;
}

struct CollectorOptions {
  HttpAccess access;
  Compression compression = Compression::none;
  bool takes_line_protocol = false;
};

std::unique_ptr<Destination> make_collector(const Url& url, const CollectorOptions& options);
std::unique_ptr<Destination> make_standard_output();
// Opened anew for each write, so it can be rotated by renaming. Throws if it cannot be opened now.
std::unique_ptr<Destination> make_file(const std::filesystem::path& path);

}  // namespace tidemark
