#include "agent/flags/values.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <map>

#include "pipeline/number_in.hpp"
#include "pipeline/text.hpp"
#include "protocols/json/read_options.hpp"

namespace tidemark {
namespace {

constexpr Duration longest_duration = std::chrono::days{365 * 10'000};

[[noreturn]] void refuse(const std::string& text, std::string_view why) {
  throw std::invalid_argument(fmt::format("'{}' {}", text, why));
}

// A number that is not negative, times its unit.
double parse_quantity(const std::string& text, const std::map<std::string_view, double>& units,
                      std::string_view what) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [unit_begin, error] =
      std::from_chars(text.data(), end, number, std::chars_format::fixed);
  if (text == "0") return 0;
  const auto unit = units.find({unit_begin, end});
  if (error != std::errc{} || unit == units.end() || !std::isfinite(number) || number < 0) {
    refuse(text, fmt::format("is not {}", what));
  }
  return number * unit->second;
}

}  // namespace

Duration parse_duration(const std::string& text, Duration least) {
  const double milliseconds =
      parse_quantity(text, {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}},
                     "a duration such as 500ms, 10s, 5m, 1h or 7d");
  if (milliseconds > static_cast<double>(longest_duration.count())) refuse(text, "is too long");
  const Duration duration{std::llround(milliseconds)};
  if (std::abs(milliseconds - std::round(milliseconds)) > 1e-3)
    refuse(text, "is not a whole number of milliseconds");
  if (duration < least) refuse(text, "is less than " + describe(least));
  return duration;
}

Duration parse_signed_duration(const std::string& text) {
  if (text.starts_with('-')) return -parse_duration(text.substr(1));
  return parse_duration(text.substr(text.starts_with('+') ? 1 : 0));
}

Duration parse_duration_or_off(const std::string& text) {
  return text == "off" ? forever : parse_duration(text);
}

std::uint64_t parse_size(const std::string& text, std::uint64_t least, std::uint64_t most) {
  const double bytes = parse_quantity(text,
                                      {{"B", 1},
                                       {"KiB", KiB},
                                       {"MiB", MiB},
                                       {"GiB", GiB},
                                       {"TiB", GiB * KiB},
                                       {"kB", 1e3},
                                       {"KB", 1e3},
                                       {"MB", 1e6},
                                       {"GB", 1e9},
                                       {"TB", 1e12}},
                                      "a size such as 512KiB, 64MiB or 4GiB");
  if (bytes < static_cast<double>(least)) refuse(text, "is less than " + describe_bytes(least));
  if (bytes > static_cast<double>(most)) refuse(text, "is more than " + describe_bytes(most));
  return static_cast<std::uint64_t>(bytes);
}

std::uint64_t parse_count(const std::string& text, std::uint64_t least, std::uint64_t most) {
  const auto count = number_in<std::uint64_t>(text);
  if (!count || *count < least || *count > most) {
    refuse(text, fmt::format("is not a whole number from {} to {}", least, most));
  }
  return *count;
}

double parse_share(const std::string& text) {
  const double share = parse_quantity(text, {{"%", 0.01}}, "a share such as 10%");
  if (share > 1) refuse(text, "is more than 100%");
  return share;
}

std::vector<std::string> parse_list(const std::string& text, std::string_view separators) {
  std::vector<std::string> items;
  boost::split(items, text, [&](char character) {
    return separators.find(character) != std::string_view::npos;
  });
  for (std::string& item : items) {
    boost::trim(item);
    if (item.empty()) refuse(text, "has an empty item");
  }
  return items;
}

std::size_t parse_choice(const std::string& text, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, boost::to_lower_copy(text));
  if (found == choices.end()) refuse(text, "is not one of " + boost::join(choices, ", "));
  return found - choices.begin();
}

bool parse_switch(const std::string& text) {
  return parse_choice(text, {"true", "false", "on", "off"}) % 2 == 0;
}

std::string parse_name(const std::string& text) {
  if (text.empty() || valid_prefix(text, longest_name_bytes) != text) {
    refuse(text, fmt::format("is not 1 to {} bytes of UTF-8", longest_name_bytes));
  }
  return text;
}

}  // namespace tidemark
