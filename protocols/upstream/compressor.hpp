#pragma once

#include <memory>
#include <string>
#include <string_view>

struct libdeflate_compressor;

namespace tidemark {

enum class Compression : std::uint8_t { none, gzip, zstd };

// Compresses the bodies of posts. The same body always gives the same bytes.
class Compressor {
 public:
  explicit Compressor(Compression compression);

  // The result lasts until the thread next compresses anything.
  std::string_view operator()(std::string_view body);

 private:
  const Compression compression_;
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> gzip_;
  std::string buffer_;
};

}  // namespace tidemark
