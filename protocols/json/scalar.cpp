#include "protocols/json/scalar.hpp"

#include <boost/locale/encoding_utf.hpp>

namespace tidemark {

std::string Scalar::show() const {
  constexpr std::size_t most_shown = 48;
  if (type == Type::container) return "an object or array";
  const std::string shown =
      valid_prefix(text, most_shown) + (text.size() > most_shown ? "..." : "");
  return type == Type::text ? '"' + shown + '"' : shown;
}

std::string valid_prefix(std::string_view text, std::size_t most_bytes) {
  text = text.substr(0, most_bytes);
  return boost::locale::conv::utf_to_utf<char>(text.begin(), text.end());
}

}  // namespace tidemark
