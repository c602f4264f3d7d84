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
  std::variant<std::string_view, Response> inflate(Coding coding, std::string_view body);

  // Gives back the pages of a large body.
  void shrink();

 private:
  enum class Result : std::uint8_t { done, too_large, broken };

  Result gunzip(std::string_view body);
  Result unzstd(std::string_view body);

  const std::size_t max_body_bytes_;
  std::unique_ptr<char[]> buffer_;
  std::size_t size_ = 0;
  std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> gzip_{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace tidemark
