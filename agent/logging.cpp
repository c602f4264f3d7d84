#include "agent/logging.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include "pipeline/text.hpp"

namespace tidemark {
namespace {

// The variable is inherited, so it counts only if it names the very file.
bool standard_error_is_journal() {
  const char* journal = std::getenv("JOURNAL_STREAM");
  struct stat status{};
  return journal != nullptr && ::fstat(STDERR_FILENO, &status) == 0 &&
         journal == fmt::format("{}:{}", status.st_dev, status.st_ino);
}

int priority_of(spdlog::level::level_enum level) {
  switch (level) {
    case spdlog::level::critical:
      return LOG_CRIT;
    case spdlog::level::err:
      return LOG_ERR;
    case spdlog::level::warn:
      return LOG_WARNING;
    default:
      return LOG_INFO;
  }
}

class LineFormatter final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& line) override {
    line.append(is_journal_
                    ? fmt::format("<{}>", priority_of(message.level))
                    : fmt::format("tidemark: {}: ", spdlog::level::to_string_view(message.level)));
    line.append(printable({message.payload.data(), message.payload.size()}));
    line.push_back('\n');
  }

  [[nodiscard]] std::unique_ptr<formatter> clone() const override {
    return std::make_unique<LineFormatter>();
  }

 private:
  const bool is_journal_ = standard_error_is_journal();
};

}  // namespace

void start_logging() {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("tidemark"));
  spdlog::set_formatter(std::make_unique<LineFormatter>());
}

}  // namespace tidemark
