#include "agent/status/wording.hpp"

#include <fmt/format.h>

#include <array>
#include <sstream>

#include "pipeline/text.hpp"

namespace tidemark::status {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t title_width = 16;

// Further lines are indented to the end of `line`.
void print_wrapped(std::string line, const std::string& text) {
  const std::size_t indent = line.size();
  std::istringstream words(text);
  for (std::string word; words >> word; line += ' ' + word) {
    if (line.size() == indent || line.size() + word.size() < line_width) continue;
    fmt::print("{}\n", line);
    line.assign(indent, ' ');
  }
  fmt::print("{}\n", line);
}

}  // namespace

std::string roughly(Duration duration) {
  constexpr std::array<std::pair<Duration, char>, 5> units{
      {{365 * 24h, 'y'}, {24h, 'd'}, {1h, 'h'}, {1min, 'm'}, {1s, 's'}}};
  const Duration length = std::chrono::abs(duration);
  for (std::size_t index = 0; index < units.size(); ++index) {
    const auto [size, name] = units.at(index);
    if (length < size) continue;
    const auto [step, step_name] = units.at(size == 1s || length >= 10 * size ? index : index + 1);
    const Duration rounded = (length + step / 2) / step * step;
    const auto rest = rounded % size / step;
    return fmt::format("{}{}", rounded / size, name) +
           (rest == 0 ? "" : fmt::format(" {}{}", rest, step_name));
  }
  return fmt::format("{}ms", length.count());
}

std::string offset(Duration ahead) { return roughly(ahead) + (ahead > 0ms ? " ahead" : " behind"); }

std::string ago(Time time, Time now) {
  return fmt::format("{} ago, at {}", roughly(std::max(now - time, 0ms)),
                     describe(Time{std::chrono::floor<std::chrono::seconds>(time)}));
}

std::string amount(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

void print_fact(std::string_view title, const std::string& text) {
  print_wrapped(fmt::format("  {:<{}}", title, title_width), text);
}

void print_points(std::string_view heading, const std::vector<std::string>& points) {
  if (!points.empty()) fmt::print("\n{}\n", heading);
  for (const std::string& point : points) print_wrapped("  -", point);
}

}  // namespace tidemark::status
