#include "protocols/http/inflater.hpp"

#include <zstd_errors.h>

#include <boost/algorithm/string/predicate.hpp>
#include <cstring>

#include "pipeline/bytes.hpp"
#include "protocols/json/padding.hpp"

namespace tidemark {

std::optional<Coding> parse_coding(std::string_view content_encoding) {
  if (content_encoding.empty()) return Coding::identity;
  const auto is = [&](std::string_view name) { return boost::iequals(content_encoding, name); };
  if (is("gzip") || is("x-gzip")) return Coding::gzip;
  if (is("zstd")) return Coding::zstd;
  if (is("identity")) return Coding::identity;
  return std::nullopt;
}

std::variant<std::span<char>, Response> Inflater::inflate(const Request& request,
                                                          std::span<char> body) {
  const Coding coding = parse_coding(request.content_encoding).value_or(Coding::identity);
  if (coding == Coding::identity || body.empty()) return body;
  if (!buffer_) buffer_ = std::make_unique_for_overwrite<char[]>(max_body_bytes_ + padding_bytes);
  size_ = 0;
  const auto most_bytes = std::min<std::uint64_t>(
      max_body_bytes_, request.unproven_body_bytes.value_or(max_body_bytes_));
  const Result result =
      coding == Coding::gzip ? gunzip(body, most_bytes) : unzstd(body, most_bytes);
  if (result == Result::done) {
    std::memset(buffer_.get() + size_, 0, padding_bytes);
    return std::span(buffer_.get(), size_);
  }
  buffer_.reset();
  if (result == Result::too_large)
    return Response::too_large(request, max_body_bytes_, "decompressed, ");
  return Response::error(400, std::string("the body is not whole ") +
                                  (coding == Coding::gzip ? "gzip" : "zstd") +
                                  " data, as Content-Encoding says");
}

void Inflater::shrink() {
  if (size_ > MiB) buffer_.reset();
}

Inflater::Result Inflater::gunzip(std::span<char> body, std::size_t most_bytes) {
  // Files that were joined are one member each.
  while (!body.empty()) {
    std::size_t read = 0;
    std::size_t written = 0;
    const auto result =
        libdeflate_gzip_decompress_ex(gzip_.get(), body.data(), body.size(), buffer_.get() + size_,
                                      most_bytes - size_, &read, &written);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) return Result::too_large;
    if (result != LIBDEFLATE_SUCCESS) return Result::broken;
    body = body.subspan(read);
    size_ += written;
  }
  return Result::done;
}

Inflater::Result Inflater::unzstd(std::span<char> body, std::size_t most_bytes) {
  const auto result =
      ZSTD_decompressDCtx(zstd_.get(), buffer_.get(), most_bytes, body.data(), body.size());
  if (ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall) return Result::too_large;
  if (ZSTD_isError(result) != 0) return Result::broken;
  size_ = result;
  return Result::done;
}

}  // namespace tidemark
