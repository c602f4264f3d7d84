#pragma once

#include "pipeline/storage/checkpoint.hpp"
#include "pipeline/storage/journal.hpp"
#include "pipeline/storage/parked_records.hpp"

namespace tidemark {

inline constexpr std::uint32_t format_version = 1;

// A state folder, opened, and its disk budget. Each part says which thread owns it.
class Store {
 public:
  // Throws, having changed nothing, if the folder has a newer format.
  // With exclusive access, damaged bytes are moved aside before `on_damage` hears of them.
  Store(Folder& folder, Access access, std::uint64_t max_disk_bytes, OnDamage on_damage);

  static bool exists_in(Folder& folder);

  void report(Damage damage);
  [[nodiscard]] OnDamage reporter() {
    return [this](Damage damage) { report(std::move(damage)); };
  }

  [[nodiscard]] std::uint64_t damage_reports() const { return damage_reports_; }

  // Two checkpoints and a journal must fit. State is smaller on disk than in memory, so more than
  // this, as after --max-disk is lowered, reserves no more.
  [[nodiscard]] std::uint64_t largest_state_bytes() const { return max_disk_bytes_ / 3; }
  void reserve_for_checkpoint(std::uint64_t state_bytes) {
    next_checkpoint_bytes_ = std::min(state_bytes, largest_state_bytes());
  }

  // Reports what the checkpoint lacks, and returns whether any state was lost.
  bool verify_checkpoint();

  // For a file outside the folder. Set before any other thread starts.
  void count_against_budget(std::function<std::uint64_t()> bytes) {
    outside_bytes_ = std::move(bytes);
  }

  // Room in the budget and on the disk, once that for the next checkpoint is set aside.
  [[nodiscard]] std::uint64_t room_for_results() const;
  // Less again, as what is accepted must find room for its results.
  [[nodiscard]] std::uint64_t room_for_uploads() const;
  [[nodiscard]] std::uint64_t used_bytes() const;
  // The budget, or the size of the disk if that is less.
  [[nodiscard]] std::uint64_t max_disk_bytes() const { return max_disk_bytes_; }

  [[nodiscard]] Folder& folder() const { return folder_; }
  // As it stood when the folder was opened.
  [[nodiscard]] const std::optional<CheckpointHead>& checkpoint_head() const { return head_; }
  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] Outbox& outbox(Stream stream) { return streams_[stream].outbox; }
  [[nodiscard]] ParkedRecords& parked(Stream stream) { return streams_[stream].parked; }
  // How far each shard's output had come when the folder was opened.
  [[nodiscard]] std::vector<Progress> progress(Stream stream, std::uint32_t shards) const;

  // Kept up to date by those who know.
  std::atomic<std::uint64_t> checkpoint_bytes = 0;
  std::atomic<std::uint64_t> unfinished_checkpoint_bytes = 0;

 private:
  struct StoredStream {
    Outbox outbox;
    ParkedRecords parked;
    std::vector<Progress> progress = outbox.read_progress();
  };

  std::optional<CheckpointHead> check_format_and_read_head();
  StoredStream open_stream(Stream stream);
  [[nodiscard]] Position known_journal_end() const;
  [[nodiscard]] std::uint64_t segment_bytes() const;

  Folder& folder_;
  const Access access_;
  const std::uint64_t max_disk_bytes_;
  const OnDamage on_damage_;
  std::atomic<std::uint64_t> damage_reports_ = 0;
  std::atomic<std::uint64_t> next_checkpoint_bytes_ = 0;
  std::function<std::uint64_t()> outside_bytes_ = [] { return 0; };
  const std::optional<CheckpointHead> head_;
  PerStream<StoredStream> streams_;
  Journal journal_;
};

}  // namespace tidemark
