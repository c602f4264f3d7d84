#include "pipeline/text.hpp"

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>

#include "pipeline/bytes.hpp"

namespace tidemark {

std::string describe(Time time) {
  return cctz::format("%Y-%m-%dT%H:%M:%E*SZ", time, cctz::utc_time_zone());
}

std::string describe(Duration duration) {
  if (duration >= forever) return "off";
  if (duration == 0ms) return "0";
  constexpr std::array<std::pair<Duration, const char*>, 4> units{
      {{24h, "d"}, {1h, "h"}, {1min, "m"}, {1s, "s"}}};
  for (const auto& [size, name] : units) {
    if (duration % size == 0ms) return fmt::format("{}{}", duration / size, name);
  }
  return fmt::format("{}ms", duration.count());
}

std::string describe_bytes(std::uint64_t bytes) {
  constexpr std::array<std::pair<std::uint64_t, const char*>, 3> units{
      {{GiB, "GiB"}, {MiB, "MiB"}, {KiB, "KiB"}}};
  for (const auto& [size, name] : units) {
    if (bytes >= size) {
      return fmt::format("{:.4g}{}", static_cast<double>(bytes) / static_cast<double>(size), name);
    }
  }
  return fmt::format("{}B", bytes);
}

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  // U+0080 to U+009F, which terminals also obey.
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at - 1] == '\xc2' && (static_cast<unsigned char>(text[at]) & 0xe0) == 0x80)
      text.replace(--at, 2, " ");
  }
  return text;
}

std::string valid_prefix(std::string_view text, std::size_t most_bytes) {
  text = text.substr(0, most_bytes);
  return boost::locale::conv::utf_to_utf<char>(text.begin(), text.end());
}

}  // namespace tidemark
