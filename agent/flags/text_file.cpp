#include "agent/flags/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "agent/files/open_text.hpp"
#include "pipeline/text.hpp"

namespace tidemark {

std::string read_text_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  const Read read = open_text(path);
  std::string text;
  std::vector<char> piece(64 * KiB);
  bool follows_return = false;
  std::uint64_t total_bytes = 0;
  while (const std::size_t bytes = read(piece)) {
    total_bytes += bytes;
    if (total_bytes > most_bytes) {
      throw std::runtime_error(
          fmt::format("{} holds more than {}", path.string(), describe_bytes(most_bytes)));
    }
    for (const char byte : std::span(piece).first(bytes)) {
      if (byte != '\n' || !follows_return) text += byte == '\r' ? '\n' : byte;
      follows_return = byte == '\r';
    }
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (text.find('\0') != std::string::npos) {
    throw std::runtime_error(path.string() +
                             " is not plain text, or is UTF-16 with no byte-order mark; save it "
                             "as UTF-8 text");
  }
  return text;
}

}  // namespace tidemark
