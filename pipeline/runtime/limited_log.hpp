#pragma once

#include <fmt/core.h>

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "pipeline/host_time.hpp"

namespace tidemark {

// For lines that others can cause without end. Each topic gets a few at once, and then one a
// minute. Its last line is held back rather than dropped, so the log ends by saying how things
// stand.
class LimitedLog {
 public:
  enum class Level : std::uint8_t { info, warning, error };
  using Write = std::function<void(Level, const std::string&)>;

  static constexpr int lines_at_once = 6;
  static constexpr std::chrono::minutes spacing{1};

  explicit LimitedLog(Write write) : write_(std::move(write)) {}

  template <typename... Values>
  void info(std::string_view topic, fmt::format_string<Values...> format, Values&&... values) {
    add(topic, Level::info, fmt::format(format, std::forward<Values>(values)...), Steady::now());
  }
  template <typename... Values>
  void warn(std::string_view topic, fmt::format_string<Values...> format, Values&&... values) {
    add(topic, Level::warning, fmt::format(format, std::forward<Values>(values)...), Steady::now());
  }
  // The topics must be few: they are kept for good.
  void add(std::string_view topic, Level level, std::string line, Steady::time_point now);

  // Writes the held lines whose turn has come. Someone must call it now and then.
  void release(Steady::time_point now);
  void release_all();

 private:
  struct Topic {
    Steady::time_point rested_at;  // When it will again have all its lines to spend.
    std::uint64_t unwritten = 0;
    Level level = Level::info;  // Of the last of those.
    std::string line;
  };

  void write_if_due(Topic& topic, Steady::time_point now);
  void write(Topic& topic);

  const Write write_;
  std::mutex mutex_;
  std::map<std::string, Topic, std::less<>> topics_;
  std::atomic<std::uint64_t> unwritten_ = 0;
};

// The one in front of the process's log.
LimitedLog& limited_log();

}  // namespace tidemark
