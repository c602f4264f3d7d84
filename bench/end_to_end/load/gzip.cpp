#include "bench/end_to_end/load/gzip.hpp"

#include <libdeflate.h>

#include <memory>
#include <new>

namespace tidemark::load {

std::string gzip(std::string_view text) {
  constexpr int usual_level = 6;
  thread_local const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>
      compressor(libdeflate_alloc_compressor(usual_level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();

  std::string packed(libdeflate_gzip_compress_bound(compressor.get(), text.size()), '\0');
  packed.resize(libdeflate_gzip_compress(compressor.get(), text.data(), text.size(), packed.data(),
                                         packed.size()));
  packed.shrink_to_fit();
  return packed;
}

}  // namespace tidemark::load
