#include "protocols/upstream/compressor.hpp"

#include <libdeflate.h>

#include "pipeline/storage/compression.hpp"

namespace tidemark {
namespace {

constexpr int gzip_level = 1;

}  // namespace

Compressor::Compressor(Compression compression)
    : compression_(compression),
      gzip_(compression == Compression::gzip ? libdeflate_alloc_compressor(gzip_level) : nullptr,
            libdeflate_free_compressor) {}

std::string_view Compressor::operator()(std::string_view body) {
  if (compression_ == Compression::none) return body;
  if (compression_ == Compression::zstd) return compress(body);
  buffer_.resize(
      std::max(buffer_.size(), libdeflate_gzip_compress_bound(gzip_.get(), body.size())));
  return {buffer_.data(), libdeflate_gzip_compress(gzip_.get(), body.data(), body.size(),
                                                   buffer_.data(), buffer_.size())};
}

}  // namespace tidemark
