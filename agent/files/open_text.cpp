#include "agent/files/open_text.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <zlib.h>

#include <array>
#include <cstring>
#include <memory>

#include "pipeline/bytes.hpp"
#include "pipeline/storage/descriptor.hpp"

namespace tidemark {
namespace {

// Bytes that a decoder may look at before it takes them.
class Source {
 public:
  explicit Source(Read read) : read_(std::move(read)) {}

  std::span<char> waiting;

  // False at the end.
  bool fetch() {
    const std::size_t kept = waiting.size();
    if (kept > 0) std::memmove(buffer_.data(), waiting.data(), kept);
    waiting = std::span(buffer_).first(kept + read_(std::span(buffer_).subspan(kept)));
    return waiting.size() > kept;
  }

  bool starts_with(std::string_view mark) {
    while (waiting.size() < mark.size() && fetch()) {
    }
    return std::string_view(waiting.data(), waiting.size()).starts_with(mark);
  }

  std::size_t read(std::span<char> space) {
    if (waiting.empty()) return read_(space);
    const std::size_t bytes = std::min(space.size(), waiting.size());
    std::memcpy(space.data(), waiting.data(), bytes);
    waiting = waiting.subspan(bytes);
    return bytes;
  }

 private:
  Read read_;
  std::array<char, 64 * KiB> buffer_;
};

template <typename Decoder>
std::shared_ptr<Source> decoded(const std::shared_ptr<Source>& source, const std::string& path) {
  return std::make_shared<Source>([source, path, decoder = std::make_shared<Decoder>()](
                                      auto space) { return decoder->read(*source, space, path); });
}

class Gunzip {
 public:
  Gunzip() {
    constexpr int gzip_header = 16;
    if (inflateInit2(&stream_, gzip_header + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gunzip(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  std::size_t read(Source& source, std::span<char> space, const std::string& path) {
    stream_.next_out = reinterpret_cast<Bytef*>(space.data());
    stream_.avail_out = static_cast<uInt>(space.size());
    do {
      stream_.next_in = reinterpret_cast<Bytef*>(source.waiting.data());
      stream_.avail_in = static_cast<uInt>(source.waiting.size());
      const int result = inflate(&stream_, Z_NO_FLUSH);
      source.waiting = source.waiting.last(stream_.avail_in);
      if (result == Z_STREAM_END) inflateReset(&stream_);  // Joined files are a member each.
      if (stream_.avail_out < space.size()) return space.size() - stream_.avail_out;
      if (result == Z_DATA_ERROR || result == Z_MEM_ERROR)
        throw std::runtime_error(path + ": the gzip data is damaged");
    } while (!source.waiting.empty() || source.fetch());
    if (stream_.total_in > 0) throw std::runtime_error(path + ": the gzip data is cut short");
    return 0;
  }

 private:
  z_stream stream_{};
};

class FromUtf16 {
 public:
  std::size_t read(Source& source, std::span<char> space, const std::string& path) {
    char* out = space.data();
    std::size_t room = space.size();
    bool is_broken = false;
    do {
      char* in = source.waiting.data();
      std::size_t left = source.waiting.size();
      is_broken = ::iconv(converter_.get(), &in, &left, &out, &room) == SIZE_MAX && errno == EILSEQ;
      source.waiting = source.waiting.last(left);
      if (room < space.size()) return space.size() - room;
    } while (!is_broken && source.fetch());
    if (!source.waiting.empty()) throw std::runtime_error(path + ": the UTF-16 text is damaged");
    return 0;
  }

 private:
  std::unique_ptr<void, decltype(&::iconv_close)> converter_{::iconv_open("UTF-8", "UTF-16"),
                                                             ::iconv_close};
};

}  // namespace

Read open_text(const std::string& path, const std::function<void(std::size_t)>& on_read) {
  const auto file = std::make_shared<Descriptor>(
      path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file->valid()) throw_errno("open", path);
  auto source = std::make_shared<Source>([=](std::span<char> space) {
    const auto bytes = ::read(file->get(), space.data(), space.size());
    if (bytes < 0) throw_errno("read", path);
    if (on_read) on_read(bytes);
    return static_cast<std::size_t>(bytes);
  });
  if (source->starts_with("\x1F\x8B")) source = decoded<Gunzip>(source, path);
  if (source->starts_with("\xFF\xFE") || source->starts_with("\xFE\xFF")) {
    // Through its own buffer, since the caller's space might not hold a whole character.
    return [text = decoded<FromUtf16>(source, path)](std::span<char> space) {
      return !text->waiting.empty() || text->fetch() ? text->read(space) : 0;
    };
  }
  return [source](std::span<char> space) { return source->read(space); };
}

}  // namespace tidemark
