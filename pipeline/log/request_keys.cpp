#include "pipeline/log/request_keys.hpp"

namespace tidemark {
namespace {

constexpr std::size_t part_bytes = 64 * KiB;

}  // namespace

void RequestKeys::set_limits(Duration retention, std::uint64_t budget_bytes) {
  retention_ = retention;
  budget_bytes_ = budget_bytes;
}

void RequestKeys::mark_duplicates(Batch& batch, Duration now) {
  expire(now);
  KeySet in_batch;
  for (const KeyedUpload& upload : batch.keyed_uploads) {
    const bool duplicate = keys_.contains(upload.key) || !in_batch.insert(upload.key).second;
    for (auto run = upload.first_run; run < upload.end_run; ++run)
      batch.runs[run].duplicate = duplicate;
  }
}

void RequestKeys::remember(const Batch& batch, Duration now) {
  expire(now);
  for (const KeyedUpload& upload : batch.keyed_uploads) {
    if (upload.first_run == upload.end_run) {
      add({upload.key, forever});
    } else if (!batch.runs[upload.first_run].duplicate) {
      add({upload.key, now});
    }
  }
}

std::vector<std::string> RequestKeys::save() const {
  std::vector<std::string> parts;
  const auto put = [&](const Seen& seen) {
    if (parts.empty() || parts.back().size() >= part_bytes) parts.emplace_back();
    parts.back() += bytes_of(seen);
  };
  for (const Seen& seen : by_age_) put(seen);
  for (const RequestKey& key : deliveries_) put({key, forever});
  return parts;
}

void RequestKeys::load(std::string_view part) {
  for (ByteReader reader(part); !reader.done();) add(reader.read<Seen>());
}

void RequestKeys::add(const Seen& seen) {
  if (seen.at == forever) {
    deliveries_.push_back(seen.key);
    if (deliveries_.size() > KeyedUpload::most_deliveries_kept) deliveries_.pop_front();
    return;
  }
  if (keys_.insert(seen.key).second) by_age_.push_back(seen);
  while (size_bytes() > budget_bytes_) {
    dropped_through_ = by_age_.front().at;
    drop_oldest();
  }
}

void RequestKeys::expire(Duration now) {
  while (!by_age_.empty() && now - by_age_.front().at >= retention_) drop_oldest();
}

void RequestKeys::drop_oldest() {
  keys_.erase(by_age_.front().key);
  by_age_.pop_front();
}

}  // namespace tidemark
