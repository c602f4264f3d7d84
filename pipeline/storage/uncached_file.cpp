#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>

#include "pipeline/bytes.hpp"
#include "pipeline/storage/posix_file.hpp"

namespace tidemark {
namespace {

constexpr std::size_t staging_bytes = 1 * MiB;
constexpr std::size_t small_write_bytes = 32 * KiB;
constexpr std::size_t most_zeroed_bytes = 256 * KiB;

constexpr std::uint64_t whole_pages(std::uint64_t bytes) {
  return (bytes + page_bytes - 1) / page_bytes * page_bytes;
}

// Direct I/O takes whole, aligned pages, so appends are staged and the last page is padded with
// zeros. Room is reserved first: a full disk must show in `write`, not in the sync that follows.
class UncachedFile final : public PosixFile {
 public:
  using PosixFile::PosixFile;
  // Gives back the padding and the room reserved ahead.
  ~UncachedFile() override {
    std::ignore = ::ftruncate(descriptor_.get(), static_cast<off_t>(staged_at_ + staged_));
  }

  bool write(std::uint64_t offset, std::span<const std::string_view> parts) override {
    if (offset != staged_at_ + staged_) throw std::logic_error("only appends may bypass the cache");
    for (const auto part : parts) offset += part.size();
    if (offset > reserved_ && !reserve(whole_pages(offset + std::min(offset / 4, MiB))) &&
        !reserve(whole_pages(offset)))
      return false;
    for (auto part : parts) {
      while (!part.empty()) {
        const auto copied = part.copy(staging_.data() + staged_, staging_bytes - staged_);
        part.remove_prefix(copied);
        staged_ += copied;
        if (staged_ == staging_bytes) write_staged();
      }
    }
    return true;
  }

  // A write that failed has left nothing to cut.
  void truncate(std::uint64_t size) override {
    if (size != staged_at_ + staged_) throw std::logic_error("only appends may bypass the cache");
  }

  void sync() override {
    if (staged_ > 0) write_staged();
    PosixFile::sync();
  }

 private:
  bool reserve(std::uint64_t size) {
    if (::fallocate(descriptor_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(reserved_),
                    static_cast<off_t>(size - reserved_)) != 0) {
      if (!disk_is_full()) throw_errno("reserve room for", path_);
      return false;
    }
    reserved_ = size;
    return true;
  }

  // A sync that lengthens the file writes its metadata too, which doubles the cost of a small one.
  // So that one lays down zeros, and the next few only overwrite them.
  [[nodiscard]] std::size_t bytes_to_write() const {
    const std::size_t needed = whole_pages(staged_);
    if (needed > small_write_bytes || staged_at_ + needed <= written_) return needed;
    return std::min<std::uint64_t>(reserved_ - staged_at_, most_zeroed_bytes);
  }

  void write_staged() {
    const std::string_view pages(staging_.data(), bytes_to_write());
    std::fill(staging_.begin() + staged_, staging_.begin() + pages.size(), '\0');
    if (!PosixFile::write(staged_at_, {&pages, 1}))
      throw std::runtime_error("cannot write " + path_ + " in the room reserved");
    written_ = std::max(written_, staged_at_ + pages.size());
    // The last page is written again with what follows it.
    const std::size_t done = staged_ / page_bytes * page_bytes;
    std::copy(staging_.begin() + done, staging_.begin() + staged_, staging_.begin());
    staged_at_ += done;
    staged_ -= done;
  }

  alignas(page_bytes) std::array<char, staging_bytes> staging_;  // Takes memory only as used.
  std::uint64_t staged_at_ = 0;
  std::size_t staged_ = 0;
  std::uint64_t written_ = 0;  // With the padding.
  std::uint64_t reserved_ = 0;
};

}  // namespace

std::unique_ptr<File> make_uncached_file(Descriptor descriptor, std::string path) {
  // Only these are known to keep a reservation when a page is written twice.
  struct statfs system{};
  const bool is_suited = ::fstatfs(descriptor.get(), &system) == 0 &&
                         (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC) &&
                         ::fallocate(descriptor.get(), FALLOC_FL_KEEP_SIZE, 0, page_bytes) == 0;
  if (is_suited && ::fcntl(descriptor.get(), F_SETFL, O_DIRECT) == 0) {
    return std::make_unique<UncachedFile>(std::move(descriptor), std::move(path));
  }
  return std::make_unique<PosixFile>(std::move(descriptor), std::move(path));
}

}  // namespace tidemark
