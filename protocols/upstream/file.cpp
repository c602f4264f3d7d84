#include <fcntl.h>

#include "pipeline/storage/descriptor.hpp"
#include "pipeline/storage/folder.hpp"
#include "protocols/upstream/destinations.hpp"

namespace tidemark {
namespace {

namespace fs = std::filesystem;

class FileDestination final : public Destination {
 public:
  explicit FileDestination(const fs::path& path) : path_(fs::absolute(path)) {
    std::ignore = open();
  }

  Outcome send(std::string_view lines, std::string_view /*idempotency_key*/) override {
    try {
      append(lines);
      return {};
    } catch (const std::system_error& error) {
      return {Outcome::Status::unavailable, error.what()};
    }
  }

  void cancel() override {}

  std::uint64_t disk_bytes() override {
    std::error_code missing;
    const auto size = fs::file_size(path_, missing);
    return missing ? 0 : size;
  }

  [[nodiscard]] std::string name() const override { return path_; }

 private:
  [[nodiscard]] Descriptor open() const {
    Descriptor file(::open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    if (!file.valid()) throw_errno("open", path_);
    return file;
  }

  void append(std::string_view lines) const {
    const Descriptor file = open();
    const off_t size = ::lseek(file.get(), 0, SEEK_END);
    // A crash may have left half a line, which must not spoil the next.
    char last = '\n';
    if (size > 0) std::ignore = ::pread(file.get(), &last, 1, size - 1);
    const std::string text = (last == '\n' ? "" : "\n") + std::string(lines);

    errno = ENOSPC;  // What a short write means.
    const bool written = ::write(file.get(), text.data(), text.size()) == std::ssize(text);
    // A device such as /dev/stderr has nothing to sync.
    if (!written || (::fdatasync(file.get()) != 0 && errno != EINVAL)) {
      const int error = errno;
      std::ignore = ::ftruncate(file.get(), size);
      throw std::system_error(error, std::generic_category());
    }
    if (size == 0 && fs::is_regular_file(path_))
      open_folder(path_.parent_path(), Access::read_only)->sync();
  }

  const fs::path path_;
};

}  // namespace

std::unique_ptr<Destination> make_file(const fs::path& path) {
  return std::make_unique<FileDestination>(path);
}

}  // namespace tidemark
