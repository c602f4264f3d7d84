#include "agent/files/input_files.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "pipeline/storage/descriptor.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

std::uint64_t total_bytes(const std::vector<std::string>& paths) {
  std::uint64_t total = 0;
  for (const std::string& path : paths) {
    if (path != "-" && ::access(path.c_str(), R_OK) != 0) throw_errno("open", path);
    std::error_code no_size;
    const auto size = std::filesystem::file_size(path, no_size);
    if (!no_size) total += size;
  }
  return total;
}

}  // namespace

InputFiles::InputFiles(std::vector<std::string> paths)
    : paths_(std::move(paths)), progress_(total_bytes(paths_)) {}

void InputFiles::read_each(const std::function<Receipt(const Read&)>& read_records) {
  for (const std::string& path : paths_) {
    Read text;
    const Receipt receipt = read_records([&](std::span<char> space) -> std::size_t {
      try {
        if (!text) text = open(path);
        return text(space);
      } catch (const std::runtime_error& error) {
        failures_.emplace_back(error.what());
        return 0;
      }
    });
    records_ += receipt.accepted + receipt.set_aside;
    invalid_ += receipt.invalid;
    for (const auto& [index, reason, message] : receipt.errors) {
      first_errors_ += fmt::format("{}: record {} is {}: {}\n", path, index + 1, name_of(reason),
                                   printable(message));
    }
  }
  std::ignore = hide_progress();
}

Read InputFiles::open(const std::string& path) {
  return open_text(path, [this](std::size_t bytes) {
    const std::scoped_lock lock(terminal_);
    progress_.advance(bytes);
  });
}

std::unique_lock<std::mutex> InputFiles::hide_progress() {
  std::unique_lock lock(terminal_);
  progress_.clear();
  return lock;
}

void InputFiles::print_errors() const { fmt::print(stderr, "{}", first_errors_); }

void InputFiles::require_readable() const {
  if (!failures_.empty()) throw std::runtime_error(fmt::to_string(fmt::join(failures_, "; ")));
  if (records_ > invalid_) return;
  throw std::runtime_error(fmt::format(
      "nothing in the input was readable: {}",
      records_ == 0 ? "it holds no records" : "every record is invalid, as shown above"));
}

}  // namespace tidemark
