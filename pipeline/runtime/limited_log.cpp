#include "pipeline/runtime/limited_log.hpp"

#include <spdlog/spdlog.h>

#include <array>
#include <utility>

namespace tidemark {

void LimitedLog::add(std::string_view topic, Level level, std::string line,
                     Steady::time_point now) {
  const std::scoped_lock lock(mutex_);
  Topic& of = topics_[std::string(topic)];
  of.level = level;
  of.line = std::move(line);
  ++of.unwritten;
  ++unwritten_;
  write_if_due(of, now);
}

void LimitedLog::release(Steady::time_point now) {
  if (unwritten_ == 0) return;
  const std::scoped_lock lock(mutex_);
  for (auto& [name, topic] : topics_) write_if_due(topic, now);
}

void LimitedLog::release_all() {
  const std::scoped_lock lock(mutex_);
  for (auto& [name, topic] : topics_) write(topic);
}

void LimitedLog::write_if_due(Topic& topic, Steady::time_point now) {
  if (topic.unwritten == 0 || topic.rested_at > now + spacing * (lines_at_once - 1)) return;
  topic.rested_at = std::max(topic.rested_at, now) + spacing;
  write(topic);
}

void LimitedLog::write(Topic& topic) {
  const std::uint64_t lines = std::exchange(topic.unwritten, 0);
  unwritten_ -= lines;
  if (lines > 1) topic.line += fmt::format(" (earlier lines on this left out: {})", lines - 1);
  if (lines > 0) write_(topic.level, topic.line);
}

LimitedLog& limited_log() {
  static LimitedLog log([](LimitedLog::Level level, const std::string& line) {
    constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
    spdlog::log(levels.at(static_cast<std::size_t>(level)), "{}", line);
  });
  return log;
}

}  // namespace tidemark
