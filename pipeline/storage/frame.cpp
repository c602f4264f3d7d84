#include "pipeline/storage/frame.hpp"

#include <boost/container/small_vector.hpp>
#include <cstddef>

#include "pipeline/bytes.hpp"
#include "pipeline/hash.hpp"

namespace tidemark {
namespace {

constexpr std::array<char, 4> magic{'\xF1', 'T', 'M', 'K'};
constexpr std::size_t search_bytes = 64 * KiB;

struct Header {
  std::array<char, 4> magic{};
  std::uint32_t payload_bytes = 0;
  FrameLabel label;
  std::uint64_t payload_checksum = 0;
  std::uint64_t header_checksum = 0;

  // Seeded with the offset, so that an image of a frame inside a payload is not taken for one.
  [[nodiscard]] std::uint64_t compute_checksum(std::uint64_t offset) const {
    return hash_of(bytes_of(*this).substr(0, offsetof(Header, header_checksum)), offset);
  }
};
static_assert(sizeof(Header) == frame_header_bytes);

std::optional<Frame> read_frame(File& file, std::uint64_t offset) {
  const std::string bytes = file.read(offset, sizeof(Header));
  if (bytes.size() < sizeof(Header)) return std::nullopt;
  const auto header = ByteReader(bytes).read<Header>();
  if (header.header_checksum != header.compute_checksum(offset)) return std::nullopt;
  std::string payload = file.read(offset + sizeof(Header), header.payload_bytes);
  if (hash_of(payload) != header.payload_checksum) return std::nullopt;
  return Frame{header.label, offset, header.payload_checksum, std::move(payload)};
}

}  // namespace

std::optional<std::uint64_t> write_frame(File& file, std::uint64_t offset, const FrameLabel& label,
                                         std::span<const std::string_view> payload) {
  Header header{.magic = magic, .label = label};
  XXH3_state_t checksum;
  XXH3_64bits_reset(&checksum);
  boost::container::small_vector<std::string_view, 8> parts{bytes_of(header)};
  for (const auto part : payload) {
    XXH3_64bits_update(&checksum, part.data(), part.size());
    header.payload_bytes += static_cast<std::uint32_t>(part.size());
    parts.push_back(part);
  }
  header.payload_checksum = XXH3_64bits_digest(&checksum);
  header.header_checksum = header.compute_checksum(offset);
  if (!file.write(offset, {parts.data(), parts.size()})) return std::nullopt;
  return offset + sizeof(Header) + header.payload_bytes;
}

std::optional<Frame> find_frame(File& file, std::uint64_t offset) {
  if (auto frame = read_frame(file, offset)) return frame;
  const std::string_view wanted = bytes_of(magic);
  for (++offset;; offset += search_bytes) {
    const std::string block = file.read(offset, search_bytes + wanted.size() - 1);
    if (block.empty()) return std::nullopt;
    for (auto at = block.find(wanted); at != std::string::npos; at = block.find(wanted, at + 1)) {
      if (auto frame = read_frame(file, offset + at)) return frame;
    }
  }
}

bool write_sole_frame(File& file, std::string_view payload) {
  return write_frame(file, 0, {}, {&payload, 1}).has_value();
}

std::optional<std::string> read_sole_frame(Folder& folder, const std::string& name) {
  const auto file = folder.open(name);
  auto frame = file ? read_frame(*file, 0) : std::nullopt;
  if (!frame) return std::nullopt;
  return std::move(frame->payload);
}

}  // namespace tidemark
