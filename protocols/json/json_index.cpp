#include "protocols/json/json_index.hpp"

#include <simdjson.h>

#include <algorithm>

#include "pipeline/bytes.hpp"
#include "protocols/json/padding.hpp"

namespace tidemark {
namespace {

static_assert(padding_bytes >= simdjson::SIMDJSON_PADDING);

constexpr std::size_t usual_capacity_bytes = 128 * KiB;
constexpr std::size_t spare_tokens = 8;

}  // namespace

struct JsonIndex::Library {
  explicit Library(std::size_t bytes)
      : capacity(bytes),
        unescaped(std::make_unique_for_overwrite<std::uint8_t[]>(bytes + 2 * padding_bytes)) {
    if (simdjson::get_active_implementation()->create_dom_parser_implementation(
            bytes + spare_tokens, 1, indexer) != simdjson::SUCCESS ||
        unescaper.allocate(padding_bytes) != simdjson::SUCCESS) {
      throw std::bad_alloc();
    }
  }

  std::size_t capacity;
  std::unique_ptr<std::uint8_t[]> unescaped;
  std::unique_ptr<simdjson::internal::dom_parser_implementation> indexer;
  simdjson::ondemand::parser unescaper;
};

JsonIndex::JsonIndex() : library_(std::make_unique<Library>(usual_capacity_bytes)) {}
JsonIndex::~JsonIndex() = default;

std::optional<std::string_view> JsonIndex::build(std::string_view text, bool is_whole) {
  if (text.size() > library_->capacity) library_ = std::make_unique<Library>(text.size());
  auto& indexer = *library_->indexer;
  using enum simdjson::stage1_mode;
  const auto error = indexer.stage1(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(),
                                    is_whole ? regular : streaming_final);
  if (error == simdjson::UTF8_ERROR) return "the text is not UTF-8";
  if (error == simdjson::UNESCAPED_CHARS)
    return "broken JSON: a string is not closed, or holds a control character";
  if (error != simdjson::SUCCESS) return cut_short;

  text_ = text.data();
  std::uint32_t* const end = &indexer.structural_indexes[indexer.n_structural_indexes];
  begin_ = indexer.structural_indexes.get();
  end_ = end;
  // The entry after the end says where the text ends, or the value that was left out begins.
  const std::uint32_t values_end = end[1];
  std::fill_n(end, spare_tokens, values_end);
  text_end_ = text.end();
  plain_ = text.substr(0, text.find('\\'));
  return std::nullopt;
}

bool JsonIndex::has_escape(std::string_view string) {
  if (is_plain(string)) return false;
  const std::string_view rest(string.begin(), text_end_);
  plain_ = rest.substr(0, rest.find('\\'));
  return plain_.size() < string.size();
}

void JsonIndex::shrink() {
  if (library_->capacity > usual_capacity_bytes)
    library_ = std::make_unique<Library>(usual_capacity_bytes);
}

std::optional<std::string_view> JsonIndex::unescape(std::string_view escaped) {
  const simdjson::ondemand::raw_json_string raw(
      reinterpret_cast<const std::uint8_t*>(escaped.data()));
  // The buffer is large enough unless strings are read more than once, as in an archive.
  const bool fits = unescaped_bytes_ + escaped.size() <= library_->capacity;
  std::uint8_t* next = fits ? &library_->unescaped[unescaped_bytes_]
                            : overflow_.emplace_back(escaped.size() + 2 * padding_bytes).data();
  std::string_view text;
  if (library_->unescaper.unescape(raw, next).get(text) != simdjson::SUCCESS ||
      !simdjson::validate_utf8(text))
    return std::nullopt;
  *next = '"';
  if (fits) unescaped_bytes_ += text.size() + 1;
  return text;
}

}  // namespace tidemark
