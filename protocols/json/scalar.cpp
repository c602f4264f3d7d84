#include "protocols/json/scalar.hpp"

#include "pipeline/text.hpp"

namespace tidemark {

std::string Scalar::show() const {
  constexpr std::size_t most_shown = 48;
  if (type == Type::container) return "an object or array";
  const std::string shown =
      valid_prefix(text, most_shown) + (text.size() > most_shown ? "..." : "");
  return type == Type::text ? '"' + shown + '"' : shown;
}

}  // namespace tidemark
