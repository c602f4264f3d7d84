#include "pipeline/storage/compression.hpp"

#include <zstd.h>

#include <memory>
#include <stdexcept>

#include "pipeline/bytes.hpp"

namespace tidemark {
namespace {

std::size_t checked(std::size_t result) {
  if (ZSTD_isError(result) != 0) {
    throw std::runtime_error(std::string("zstd failed on stored data: ") +
                             ZSTD_getErrorName(result));
  }
  return result;
}

}  // namespace

std::string_view compress(std::string_view bytes, Effort effort) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  thread_local std::unique_ptr<char[]> buffer;
  thread_local std::size_t capacity = 0;
  if (const auto needed = std::max(ZSTD_compressBound(bytes.size()), MiB);
      needed > capacity || needed < capacity / 2) {
    capacity = needed;
    buffer = std::make_unique_for_overwrite<char[]>(capacity);
  }
  return {buffer.get(),
          checked(ZSTD_compressCCtx(context.get(), buffer.get(), capacity, bytes.data(),
                                    bytes.size(), static_cast<int>(effort)))};
}

std::string decompress(std::string_view compressed) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                                  ZSTD_freeDCtx);
  std::string bytes(checked(ZSTD_getFrameContentSize(compressed.data(), compressed.size())), '\0');
  checked(ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), compressed.data(),
                              compressed.size()));
  return bytes;
}

}  // namespace tidemark
