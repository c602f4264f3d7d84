#include "pipeline/storage/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "pipeline/storage/posix_file.hpp"

namespace tidemark {
namespace {

namespace fs = std::filesystem;

class PosixFolder final : public Folder {
 public:
  PosixFolder(fs::path path, Access access)
      : path_(std::move(path)),
        mode_(O_CLOEXEC | (access == Access::exclusive ? O_RDWR : O_RDONLY)),
        descriptor_(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (!descriptor_.valid()) throw_errno("open the state folder", path_);
    const int lock = access == Access::exclusive ? LOCK_EX : LOCK_SH;
    if (access != Access::read_only && ::flock(descriptor_.get(), lock | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) throw_errno("lock the state folder", path_);
      throw std::runtime_error("another tidemark is using the state folder " + path_.string() +
                               "; stop it, or choose another --state-dir");
    }
  }

  std::unique_ptr<File> open(const std::string& name) override {
    Descriptor file(::openat(descriptor_.get(), name.c_str(), mode_));
    if (!file.valid() && errno == ENOENT) return nullptr;
    return adopt(std::move(file), name);
  }

  std::unique_ptr<File> create(const std::string& name, Caching caching) override {
    Descriptor file(
        ::openat(descriptor_.get(), name.c_str(), O_RDWR | O_CLOEXEC | O_CREAT | O_TRUNC, 0600));
    if (!file.valid() && disk_is_full()) return nullptr;
    if (file.valid() && caching == Caching::bypass)
      return make_uncached_file(std::move(file), path_ / name);
    return adopt(std::move(file), name);
  }

  void rename(const std::string& from, const std::string& to) override {
    fs::rename(path_ / from, path_ / to);
  }

  void remove(const std::string& name) override { fs::remove(path_ / name); }

  void sync() override {
    if (::fsync(descriptor_.get()) != 0) throw_errno("sync", path_);
  }

  std::map<std::string, std::uint64_t> list(std::string_view prefix) override {
    std::map<std::string, std::uint64_t> sizes;
    for (const auto& entry : fs::directory_iterator(path_)) {
      const std::string name = entry.path().filename();
      if (!name.starts_with(prefix)) continue;
      std::error_code not_a_file;
      const auto size = entry.file_size(not_a_file);
      if (!not_a_file) sizes[name] = size;
    }
    return sizes;
  }

  std::optional<Time> written_at(const std::string& name) override {
    struct stat status{};
    if (::fstatat(descriptor_.get(), name.c_str(), &status, 0) != 0) return std::nullopt;
    return Time{std::chrono::seconds(status.st_mtim.tv_sec)};
  }

  std::uint64_t free_bytes() override { return fs::space(path_).available; }
  std::uint64_t capacity_bytes() override { return fs::space(path_).capacity; }

 private:
  std::unique_ptr<File> adopt(Descriptor file, const std::string& name) {
    if (!file.valid()) throw_errno("open", path_ / name);
    return std::make_unique<PosixFile>(std::move(file), path_ / name);
  }

  fs::path path_;
  int mode_;
  Descriptor descriptor_;
};

void create_durably(const fs::path& path) {
  if (fs::exists(path)) return;
  create_durably(path.parent_path());
  if (::mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) throw_errno("create", path);
  PosixFolder(path.parent_path(), Access::read_only).sync();
}

}  // namespace

std::unique_ptr<Folder> open_folder(const fs::path& path, Access access) {
  if (access == Access::exclusive) create_durably(fs::absolute(path));
  return std::make_unique<PosixFolder>(path, access);
}

}  // namespace tidemark
