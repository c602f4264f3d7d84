#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pipeline/time.hpp"

// The one seam between storage and the disk, which tests replace.
//
// A full disk is expected, and is reported by return value. Any other failure throws. A failed sync
// must end the process: the kernel has marked the pages clean, so trying again proves nothing.
namespace tidemark {

class File {
 public:
  virtual ~File() = default;

  // Shorter than `size` only at the end of the file. An unreadable sector reads as zeros.
  virtual std::string read(std::uint64_t offset, std::size_t size) = 0;
  // False if the disk is full, when part may have been written.
  [[nodiscard]] virtual bool write(std::uint64_t offset,
                                   std::span<const std::string_view> parts) = 0;
  virtual void truncate(std::uint64_t size) = 0;
  virtual void sync() = 0;
  // Drops synced pages from memory, so that the next read shows what the disk really holds.
  virtual void drop_cache() = 0;
  virtual std::uint64_t size() = 0;
};

enum class Caching : std::uint8_t {
  usual,   // What is written survives the process.
  bypass,  // The file is only appended to, and what is not synced may end with the process.
};

// Safe for use by several threads, each on its own files.
class Folder {
 public:
  virtual ~Folder() = default;

  // Null if there is no such file.
  virtual std::unique_ptr<File> open(const std::string& name) = 0;
  // An empty file, in place of any other of that name. Null if the disk is full.
  virtual std::unique_ptr<File> create(const std::string& name, Caching caching) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  virtual void remove(const std::string& name) = 0;
  // Makes creations, renames and removals durable.
  virtual void sync() = 0;

  // The sizes of the files whose names start with `prefix`.
  virtual std::map<std::string, std::uint64_t> list(std::string_view prefix) = 0;
  // When it was last written, if that is known.
  virtual std::optional<Time> written_at(const std::string& /*name*/) { return std::nullopt; }
  virtual std::uint64_t free_bytes() = 0;
  virtual std::uint64_t capacity_bytes() = 0;
};

enum class Access : std::uint8_t {
  read_only,   // Even while an agent is changing it.
  read_still,  // Throws if an agent has it, and keeps one from starting.
  exclusive,   // Creates it if need be, and throws if another process has it.
};

std::unique_ptr<Folder> open_folder(const std::filesystem::path& path, Access access);

}  // namespace tidemark
