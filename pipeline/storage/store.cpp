#include "pipeline/storage/store.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tidemark {
namespace {

const std::string format_name = "format";

// Parts of --max-disk.
constexpr std::uint64_t segments_in_budget = 64;
constexpr std::uint64_t parked_share_divisor = 16;
constexpr std::uint64_t result_reserve_divisor = 8;
constexpr std::uint64_t largest_segment_bytes = 16 * MiB;
constexpr std::uint64_t largest_result_reserve_bytes = 16 * MiB;

std::uint64_t left_after(std::uint64_t bytes, std::uint64_t taken) {
  return bytes - std::min(bytes, taken);
}

}  // namespace

Store::Store(Folder& folder, Access access, std::uint64_t max_disk_bytes, OnDamage on_damage)
    : folder_(folder),
      access_(access),
      max_disk_bytes_(std::min(max_disk_bytes, folder.capacity_bytes())),
      on_damage_(std::move(on_damage)),
      head_(check_format_and_read_head()),
      streams_{{open_stream(Stream::results), open_stream(Stream::side)}},
      journal_(folder, access, segment_bytes(), known_journal_end()) {
  if (access == Access::exclusive) folder_.remove(unfinished_checkpoint_name);
  if (const auto file = folder_.open(checkpoint_name)) checkpoint_bytes = file->size();
}

bool Store::exists_in(Folder& folder) {
  return folder.open(format_name) || folder.open(checkpoint_name);
}

std::optional<CheckpointHead> Store::check_format_and_read_head() {
  if (const auto bytes = read_sole_frame(folder_, format_name)) {
    const auto version = ByteReader(*bytes).read<std::uint32_t>();
    if (version > format_version) {
      throw std::runtime_error(fmt::format(
          "the state folder has format {}, and this release reads formats up to {}. It was left "
          "untouched: run the newer release again, or choose another --state-dir",
          version, format_version));
    }
  } else {
    if (folder_.open(checkpoint_name)) {
      const auto file = folder_.open(format_name);
      report({format_name, 0, file ? file->size() : 0, {}, "nothing was lost"});
    }
    if (access_ == Access::exclusive) {
      const auto file = folder_.create(format_name, Caching::usual);
      if (!file || !write_sole_frame(*file, bytes_of(format_version))) {
        throw std::runtime_error("the disk of the state folder is full");
      }
      file->sync();
    }
  }
  // A killed process may have renamed a checkpoint without syncing the folder.
  if (access_ == Access::exclusive) folder_.sync();
  return read_checkpoint_head(folder_);
}

Store::StoredStream Store::open_stream(Stream stream) {
  return {Outbox(folder_, stream, access_, segment_bytes(),
                 head_ ? head_->outbox_ends[stream] : Position{}),
          ParkedRecords(folder_, stream, max_disk_bytes_ / parked_share_divisor)};
}

// Results leave only when their input is synced, so they vouch for the journal.
Position Store::known_journal_end() const {
  Position end = head_ ? head_->journal : Position{};
  for (const StoredStream& stream : streams_) {
    for (const auto [entry, lines] : stream.progress) {
      end.frames = std::max(end.frames, entry + (lines > 0 ? 1 : 0));
    }
  }
  return end;
}

std::uint64_t Store::segment_bytes() const {
  return std::min(max_disk_bytes_ / segments_in_budget, largest_segment_bytes);
}

std::vector<Progress> Store::progress(Stream stream, std::uint32_t shards) const {
  const auto& stored = streams_[stream].progress;
  if (stored.size() == shards) return stored;
  // Written before the checkpoint that changed the shard count, or the checkpoint is lost.
  std::vector<Progress> furthest(shards, stored.empty() ? Progress{} : std::ranges::max(stored));
  return furthest;
}

void Store::report(Damage damage) {
  if (access_ == Access::exclusive) {
    if (const auto copy = move_aside(folder_, damage)) {
      damage.consequence += "; the damaged bytes are kept in " + *copy;
    }
  }
  ++damage_reports_;
  on_damage_(std::move(damage));
}

bool Store::verify_checkpoint() {
  if (!head_) {
    const auto file = folder_.open(checkpoint_name);
    if (!file && journal_.log().end().frames == 0) return false;
    report({checkpoint_name,
            0,
            checkpoint_bytes,
            {1, 0},
            "lost every window that was open at the last checkpoint, and the ids of duplicates"});
    return true;
  }
  bool lost = false;
  tidemark::verify_checkpoint(folder_, *head_, [&](Damage damage) {
    lost = lost || damage.lost.frames > 0;
    report(std::move(damage));
  });
  return lost;
}

std::uint64_t Store::used_bytes() const {
  std::uint64_t used = journal_.log().size_bytes() + checkpoint_bytes +
                       unfinished_checkpoint_bytes + outside_bytes_();
  for (const StoredStream& stream : streams_) {
    used += stream.outbox.log().size_bytes() + stream.parked.size_bytes();
  }
  return used;
}

std::uint64_t Store::room_for_results() const {
  // The small files, and the journal's last page and the room that it reserves ahead.
  const auto uncounted = 16 * KiB + segment_bytes() / 4;
  const auto room =
      std::min(left_after(max_disk_bytes_, used_bytes() + uncounted), folder_.free_bytes());
  return left_after(room, left_after(next_checkpoint_bytes_, unfinished_checkpoint_bytes));
}

std::uint64_t Store::room_for_uploads() const {
  return left_after(room_for_results(), std::min(max_disk_bytes_ / result_reserve_divisor,
                                                 largest_result_reserve_bytes));
}

}  // namespace tidemark
