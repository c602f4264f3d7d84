#pragma once

#include "pipeline/storage/descriptor.hpp"
#include "pipeline/storage/folder.hpp"

namespace tidemark {

inline constexpr std::size_t page_bytes = 4096;

// Whether `errno` says so.
inline bool disk_is_full() { return errno == ENOSPC || errno == EDQUOT || errno == EFBIG; }

class PosixFile : public File {
 public:
  PosixFile(Descriptor descriptor, std::string path)
      : descriptor_(std::move(descriptor)), path_(std::move(path)) {}

  std::string read(std::uint64_t offset, std::size_t size) override;
  bool write(std::uint64_t offset, std::span<const std::string_view> parts) override;
  void truncate(std::uint64_t size) override;
  void sync() override;
  void drop_cache() override;
  std::uint64_t size() override;

 protected:
  Descriptor descriptor_;
  std::string path_;
};

// For a new, empty file: one that is only appended to, and that bypasses the page cache where the
// file system allows. That halves what a synced write costs.
std::unique_ptr<File> make_uncached_file(Descriptor descriptor, std::string path);

}  // namespace tidemark
