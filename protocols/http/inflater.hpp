#pragma once

#include <libdeflate.h>
#include <zstd.h>

#include <memory>
#include <optional>
#include <string_view>
#include <variant>

#include "protocols/http/message.hpp"

namespace tidemark {

enum class Coding : std::uint8_t { identity, gzip, zstd };

// Nothing for a Content-Encoding that is not supported.
std::optional<Coding> parse_coding(std::string_view content_encoding);

// Decompresses bodies into a buffer of the largest size allowed, so a bomb costs no more than that.
// Pages that are never written take no memory.
class Inflater {
 public:
  explicit Inflater(std::size_t max_body_bytes) : max_body_bytes_(max_body_bytes) {}

  // The padded text, valid until the next call, or the response that refuses it.
  std::variant<std::span<char>, Response> inflate(const Request& request, std::span<char> body);

  // Gives back the pages of a large body.
  void shrink();

 private:
  enum class Result : std::uint8_t { done, too_large, broken };

  Result gunzip(std::span<char> body, std::size_t most_bytes);
  Result unzstd(std::span<char> body, std::size_t most_bytes);

  const std::size_t max_body_bytes_;
  std::unique_ptr<char[]> buffer_;
  std::size_t size_ = 0;
  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> gzip_{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace tidemark
