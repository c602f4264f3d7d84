#pragma once

#include <atomic>
#include <map>
#include <vector>

#include "pipeline/storage/outbox.hpp"
#include "pipeline/time.hpp"

namespace tidemark {

struct ParkedRecord {
  Time parked_at;
  std::string refusal;
  std::string line;
};

// Records that a collector refused, one file each, named after their identity: a window has one
// identity for all its panes, so a later pane takes the place of an earlier one.
// Belongs to the thread that delivers its stream; the sizes may be read by any.
class ParkedRecords {
 public:
  ParkedRecords(Folder& folder, Stream stream, std::uint64_t budget_bytes);

  // False if the parked records' share of the disk, or the disk, is full.
  [[nodiscard]] bool park(std::string_view identity, const ParkedRecord& record);
  void remove(std::string_view identity);
  void remove_file(const std::string& file);

  [[nodiscard]] std::vector<std::string> files() const;
  // Nothing if the file is gone, or damaged.
  [[nodiscard]] std::optional<ParkedRecord> read(const std::string& file,
                                                 const OnDamage& on_damage) const;

  // A request to send them all again is a file, so that it can be made whether or not an agent
  // runs.
  void request_resend();
  [[nodiscard]] bool resend_requested() const;
  void finish_resend() { folder_.remove(resend_request_name()); }

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::uint64_t size_bytes() const { return size_bytes_; }

 private:
  [[nodiscard]] std::string resend_request_name() const {
    return "resend-" + prefix_.substr(0, prefix_.size() - 1);
  }
  [[nodiscard]] std::string file_of(std::string_view identity) const;
  void account(const std::string& file, std::uint64_t bytes);

  Folder& folder_;
  const std::string prefix_;
  const std::uint64_t budget_bytes_;
  std::map<std::string, std::uint64_t> sizes_;
  std::atomic<std::uint64_t> count_ = 0;
  std::atomic<std::uint64_t> size_bytes_ = 0;
};

}  // namespace tidemark
