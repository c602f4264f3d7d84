#pragma once

#include <mutex>

#include "agent/files/open_text.hpp"
#include "agent/files/progress_bar.hpp"
#include "pipeline/events/judge.hpp"

namespace tidemark {

// The FILE arguments of a command, and what went wrong in them.
class InputFiles {
 public:
  // Throws for a missing file, before any output.
  explicit InputFiles(std::vector<std::string> paths);

  // A file that breaks off just ends there, so that it costs nothing else.
  void read_each(const std::function<Receipt(const Read&)>& read_records);

  // From any thread. The bar stays away while the lock is held.
  [[nodiscard]] std::unique_lock<std::mutex> hide_progress();

  [[nodiscard]] std::uint64_t records() const { return records_; }
  // The first few records that were set aside in each file.
  void print_errors() const;
  // Throws if a file broke off, or if nothing was readable.
  void require_readable() const;

 private:
  Read open(const std::string& path);

  const std::vector<std::string> paths_;
  std::mutex terminal_;
  ProgressBar progress_;
  std::uint64_t records_ = 0;
  std::uint64_t invalid_ = 0;
  std::string first_errors_;
  std::vector<std::string> failures_;
};

}  // namespace tidemark
