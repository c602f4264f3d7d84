#include "pipeline/events/batch_builder.hpp"

#include <algorithm>

namespace tidemark {
namespace {

constexpr std::size_t full_batch_events = BlockRecycler<Event>::block_items;
constexpr std::size_t most_buckets_kept = 16 * KiB;
// Culprits are no part of a batch's size, so they must stay small.
constexpr std::size_t most_culprits = 64;

}  // namespace

void BatchBuilder::add_invalid(std::string_view message, std::string_view raw,
                               std::string_view device) {
  auto& culprits = batch_.culprits;
  if (culprits.size() >= most_culprits || device.size() > longest_name_bytes) device = {};
  if (device != (culprits.empty() ? std::string_view() : culprits.back().device))
    culprits.push_back({batch_.events.size(), std::string(device)});
  use_device({});
  const TextId name = append_text(message);
  append_text(raw);
  add({.name = name,
       .kind = Event::Kind::invalid,
       .role = Event::Role::opens_record,
       .set_aside = Reason::invalid});
}

void BatchBuilder::add_original(std::string_view packed) {
  add({.name = append_text(packed),
       .kind = Event::Kind::original,
       .role = Event::Role::outside_records});
}

void BatchBuilder::add_request_key(std::string_view key, const Mark& start) {
  const auto runs = std::span(batch_.runs).subspan(start.runs);
  const auto first =
      std::ranges::find_if(runs, [&](const Run& run) { return !batch_.text(run.device).empty(); });
  if (first == runs.end()) return;
  const auto digest =
      XXH3_128bits_withSeed(key.data(), key.size(), batch_.text_hashes[first->device]);
  batch_.keyed_uploads.push_back({{digest.low64, digest.high64},
                                  static_cast<std::uint32_t>(start.runs),
                                  static_cast<std::uint32_t>(batch_.runs.size())});
}

void BatchBuilder::roll_back(const Mark& mark) {
  batch_.events.resize(mark.events);
  batch_.runs.resize(mark.runs);
  if (mark.runs > 0) batch_.runs.back().events = mark.last_run_events;
  for (const auto hash : std::span(batch_.text_hashes).subspan(mark.texts)) interned_.erase(hash);
  batch_.text_hashes.resize(mark.texts);
  batch_.text_ends.resize(mark.texts);
  batch_.characters.resize(mark.texts > 0 ? batch_.text_ends.back() : 0);
  std::erase_if(batch_.culprits,
                [&](const auto& culprit) { return culprit.first_event >= mark.events; });
  batch_.unwanted_readings = mark.unwanted_readings;
  opens_upload_ = mark.opens_upload;
  fields_.reset();
}

Batch BatchBuilder::take() {
  Batch full = std::exchange(batch_, {});
  if (full.events.size() < full_batch_events / 2 && full.events.capacity() <= full_batch_events) {
    // A block for each small batch would add up while they wait, so they leave with a copy.
    batch_.events.assign(full.events.begin(), full.events.end());
    batch_.events.swap(full.events);
    batch_.events.clear();
  }
  batch_.events.reserve(full_batch_events);
  // The next is likely to be much like it.
  const auto reserve_alike = [](auto& fresh, const auto& last) {
    fresh.reserve(std::min(last.size() + last.size() / 4, 64 * KiB / sizeof(last[0])));
  };
  reserve_alike(batch_.runs, full.runs);
  reserve_alike(batch_.text_ends, full.text_ends);
  reserve_alike(batch_.text_hashes, full.text_hashes);
  reserve_alike(batch_.characters, full.characters);
  interned_.clear();
  if (interned_.bucket_count() > most_buckets_kept) interned_.rehash(0);
  return full;
}

TextId BatchBuilder::intern(std::string_view text) {
  const auto hash = hash_of(text);
  const auto found = interned_.find(hash);
  if (found != interned_.end() && same_text(batch_.text(found->second), text)) return found->second;
  return interned_[hash] = append_text(text, hash);
}

TextId BatchBuilder::append_text(std::string_view text, std::uint64_t hash) {
  batch_.characters += text;
  batch_.text_ends.push_back(static_cast<std::uint32_t>(batch_.characters.size()));
  batch_.text_hashes.push_back(hash);
  return static_cast<TextId>(batch_.text_ends.size() - 1);
}

}  // namespace tidemark
