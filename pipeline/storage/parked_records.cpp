#include "pipeline/storage/parked_records.hpp"

#include <fmt/format.h>

#include "pipeline/hash.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t block_bytes = 4 * KiB;
const std::string unfinished_suffix = ".new";

std::uint64_t on_disk(std::uint64_t bytes) { return (bytes / block_bytes + 1) * block_bytes; }

}  // namespace

ParkedRecords::ParkedRecords(Folder& folder, Stream stream, std::uint64_t budget_bytes)
    : folder_(folder),
      prefix_(stream == Stream::results ? "parked-results-" : "parked-side-"),
      budget_bytes_(budget_bytes) {
  for (const auto& [file, bytes] : folder_.list(prefix_)) {
    if (!file.ends_with(unfinished_suffix)) account(file, on_disk(bytes));
  }
}

bool ParkedRecords::park(std::string_view identity, const ParkedRecord& record) {
  ByteWriter write;
  write(record.parked_at, record.refusal, record.line);
  const std::string name = file_of(identity);
  const auto bytes = on_disk(write.size());
  if (!sizes_.contains(name) && size_bytes_ + bytes > budget_bytes_) return false;

  const std::string unfinished = prefix_ + unfinished_suffix;
  const auto file = folder_.create(unfinished, Caching::usual);
  if (!file || !write_sole_frame(*file, write.take())) return false;
  file->sync();
  folder_.rename(unfinished, name);
  folder_.sync();
  account(name, bytes);
  return true;
}

void ParkedRecords::remove(std::string_view identity) { remove_file(file_of(identity)); }

void ParkedRecords::remove_file(const std::string& file) {
  const auto found = sizes_.find(file);
  if (found == sizes_.end()) return;
  folder_.remove(file);
  folder_.sync();
  size_bytes_ -= found->second;
  sizes_.erase(found);
  count_ = sizes_.size();
}

std::vector<std::string> ParkedRecords::files() const {
  std::vector<std::string> names;
  names.reserve(sizes_.size());
  for (const auto& [file, bytes] : sizes_) names.push_back(file);
  return names;
}

std::optional<ParkedRecord> ParkedRecords::read(const std::string& file,
                                                const OnDamage& on_damage) const {
  const auto bytes = read_sole_frame(folder_, file);
  if (!bytes) {
    if (const auto damaged = folder_.open(file))
      on_damage({file, 0, damaged->size(), {1, 1}, "lost 1 parked record"});
    return std::nullopt;
  }
  ParkedRecord record;
  ByteReader reader(*bytes);
  reader(record.parked_at, record.refusal, record.line);
  return record;
}

void ParkedRecords::request_resend() {
  if (!folder_.create(resend_request_name(), Caching::usual))
    throw std::runtime_error("the disk of the state folder is full");
}

// Listed, not opened: whoever asked may own the file.
bool ParkedRecords::resend_requested() const {
  return count_ > 0 && !folder_.list(resend_request_name()).empty();
}

std::string ParkedRecords::file_of(std::string_view identity) const {
  const auto digest = XXH3_128bits(identity.data(), identity.size());
  return fmt::format("{}{:016x}{:016x}", prefix_, digest.high64, digest.low64);
}

void ParkedRecords::account(const std::string& file, std::uint64_t bytes) {
  size_bytes_ += bytes - std::exchange(sizes_[file], bytes);
  count_ = sizes_.size();
}

}  // namespace tidemark
