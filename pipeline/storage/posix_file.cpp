#include "pipeline/storage/posix_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <boost/container/small_vector.hpp>

namespace tidemark {

std::string PosixFile::read(std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  std::size_t done = 0;
  while (done < size) {
    const auto got = ::pread(descriptor_.get(), bytes.data() + done, size - done,
                             static_cast<off_t>(offset + done));
    if (got == 0) break;
    if (got < 0 && errno != EIO) throw_errno("read", path_);
    done += got > 0 ? static_cast<std::size_t>(got) : page_bytes - (offset + done) % page_bytes;
  }
  bytes.resize(std::min(done, size));
  return bytes;
}

bool PosixFile::write(std::uint64_t offset, std::span<const std::string_view> parts) {
  boost::container::small_vector<iovec, 8> buffers;
  ssize_t total = 0;
  for (const auto part : parts) {
    buffers.push_back({const_cast<char*>(part.data()), part.size()});
    total += std::ssize(part);
  }
  const auto written = ::pwritev(descriptor_.get(), buffers.data(),
                                 static_cast<int>(buffers.size()), static_cast<off_t>(offset));
  if (written < 0 && !disk_is_full()) throw_errno("write", path_);
  // A write to a regular file is cut short only by lack of room.
  return written == total;
}

void PosixFile::truncate(std::uint64_t size) {
  if (::ftruncate(descriptor_.get(), static_cast<off_t>(size)) != 0) throw_errno("cut", path_);
}

void PosixFile::sync() {
  if (::fdatasync(descriptor_.get()) != 0) throw_errno("sync", path_);
}

void PosixFile::drop_cache() { ::posix_fadvise(descriptor_.get(), 0, 0, POSIX_FADV_DONTNEED); }

std::uint64_t PosixFile::size() {
  struct stat status{};
  if (::fstat(descriptor_.get(), &status) != 0) throw_errno("measure", path_);
  return static_cast<std::uint64_t>(status.st_size);
}

}  // namespace tidemark
