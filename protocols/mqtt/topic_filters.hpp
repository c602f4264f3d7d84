#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tidemark::mqtt {

// Which topics are read, and which device each stands for.
class TopicFilters {
 public:
  // `!FILTER` skips topics. Throws std::invalid_argument.
  void add(const std::string& text);

  [[nodiscard]] const std::vector<std::string>& subscriptions() const { return subscriptions_; }

  // Nothing if the topic is skipped. Else what the first `+` of the first filter that fits matched,
  // or failing that its `#`, or failing that no text.
  [[nodiscard]] std::optional<std::string_view> device_of(std::string_view topic) const;

 private:
  std::vector<std::string> subscriptions_;
  std::vector<std::string> skipped_;
};

}  // namespace tidemark::mqtt
