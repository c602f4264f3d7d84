#pragma once

#include "pipeline/delivery/destination.hpp"
#include "tests/support/lines.hpp"

namespace tidemark::test {

// Keeps the first copy of each line, and notes any breach of what a collector is promised.
class FakeCollector final : public Destination {
 public:
  enum class Mood : std::uint8_t { well, down, loses_replies, refuses_everything };

  Outcome send(std::string_view text, std::string_view idempotency_key) override {
    using Status = Outcome::Status;
    ++posts;
    if (bodies_.try_emplace(std::string(idempotency_key), text).first->second != text) {
      breach = "one Idempotency-Key came with two bodies";
    }
    const auto lines = split_lines(text);
    if (mood == Mood::down) return {Status::unavailable, "down", retry_after};
    if (lines.size() > most_lines) return {Status::too_large, "too large"};
    if (mood == Mood::refuses_everything ||
        (!poison.empty() && text.find(poison) != std::string_view::npos)) {
      return {Status::refused, "refused"};
    }
    for (const std::string& line : lines) take(line);
    return mood == Mood::loses_replies ? Outcome{Status::unavailable, "no reply"} : Outcome{};
  }
  void cancel() override {}
  [[nodiscard]] std::string name() const override { return "the collector"; }

  Mood mood = Mood::well;
  Duration retry_after{};
  std::size_t most_lines = std::numeric_limits<std::size_t>::max();
  std::string poison;  // Text that it refuses.

  std::vector<std::string> received;
  std::size_t posts = 0;
  std::size_t copies = 0;
  std::string breach;

 private:
  void take(const std::string& line) {
    const auto timing = line.find(R"(,"timing":)");
    const auto end = timing != std::string::npos ? timing : line.find(',', line.find(R"("seq":)"));
    const bool is_retraction = line.find(R"("retract":true)") != std::string::npos;
    const auto [first, is_new] =
        first_copies_.try_emplace(line.substr(0, end) + (is_retraction ? "-" : ""), line);
    if (is_new) received.push_back(line);
    copies += is_new ? 0 : 1;
    if (first->second != line) breach = "sent again, but not the same:\n" + first->second + line;
  }

  std::map<std::string, std::string> bodies_;
  std::map<std::string, std::string> first_copies_;
};

}  // namespace tidemark::test
