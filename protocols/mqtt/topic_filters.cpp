#include "protocols/mqtt/topic_filters.hpp"

#include <algorithm>
#include <stdexcept>

#include "pipeline/bytes.hpp"
#include "pipeline/text.hpp"

namespace tidemark::mqtt {
namespace {

constexpr std::size_t longest_filter_bytes = KiB;
constexpr std::size_t most_filters = 256;

// Walks the levels of a topic or filter. A level may be empty.
class Levels {
 public:
  explicit Levels(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view next() {
    const std::string_view level = rest_.substr(0, rest_.find('/'));
    done_ = level.size() == rest_.size();
    rest_.remove_prefix(level.size() + (done_ ? 0 : 1));
    return level;
  }

 private:
  std::string_view rest_;
  bool done_ = false;
};

std::optional<std::string_view> match(std::string_view filter, std::string_view topic) {
  Levels wanted(filter);
  if (filter.starts_with("$share/")) {
    wanted.next();
    wanted.next();  // The group among which the broker shares the messages out.
  }
  Levels given(topic);
  std::optional<std::string_view> device;
  while (!wanted.done()) {
    const std::string_view level = wanted.next();
    if (level == "#") return device.value_or(given.rest());
    if (given.done()) return std::nullopt;
    const std::string_view found = given.next();
    if (level != "+" && level != found) return std::nullopt;
    if (level == "+" && !device) device = found;
  }
  if (!given.done()) return std::nullopt;
  return device.value_or("");
}

void check(const std::string& filter) {
  if (filter.empty() || valid_prefix(printable(filter), longest_filter_bytes) != filter)
    throw std::invalid_argument("a filter is UTF-8 text of at most 1KiB, such as tele/+/SENSOR");
  for (Levels levels(filter); !levels.done();) {
    const std::string_view level = levels.next();
    if (level == "+" || (level == "#" && levels.done())) continue;
    if (level.find_first_of("+#") == std::string_view::npos) continue;
    throw std::invalid_argument(
        "in '" + filter + "', + and # must each fill a level between slashes, and # must be last");
  }
}

}  // namespace

void TopicFilters::add(const std::string& text) {
  const bool skips = text.starts_with('!');
  const std::string filter = text.substr(skips ? 1 : 0);
  check(filter);
  if (subscriptions_.size() + skipped_.size() == most_filters)
    throw std::invalid_argument("at most " + std::to_string(most_filters) + " filters; use + or #");
  (skips ? skipped_ : subscriptions_).push_back(filter);
}

std::optional<std::string_view> TopicFilters::device_of(std::string_view topic) const {
  const auto fits = [&](const std::string& filter) { return match(filter, topic).has_value(); };
  if (std::ranges::any_of(skipped_, fits)) return std::nullopt;
  for (const std::string& filter : subscriptions_) {
    if (const auto device = match(filter, topic)) return device;
  }
  // The broker's session may hold earlier subscriptions, or it may read a filter in its own way.
  return "";
}

}  // namespace tidemark::mqtt
