#include "pipeline/query/window_id.hpp"

namespace tidemark {

std::string canonical_key(std::span<const std::string> names, std::string_view tags) {
  std::string key;
  const auto append = [&](std::string_view text) {
    for (const char character : text) {
      if (character == ',' || character == '=' || character == '\\') key += '\\';
      key += character;
    }
  };
  for (const std::string& name : names) {
    if (!key.empty()) key += ',';
    append(name);
    if (const FieldText value = unpack_field(tags)) {
      key += '=';
      append(*value);
    }
  }
  return key;
}

}  // namespace tidemark
