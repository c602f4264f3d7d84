#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <limits>
#include <optional>
#include <span>

#include "pipeline/events/batch.hpp"

namespace tidemark {

// Decoders append uploads here. Belongs to one thread.
class BatchBuilder {
 public:
  // A point to roll back to, when a syntax error costs what was read since.
  struct Mark {
    std::size_t events;
    std::size_t runs;
    std::size_t texts;
    std::uint16_t last_run_events;
    bool opens_upload;
    std::uint64_t unwanted_readings;
  };

  void begin_upload() { opens_upload_ = true; }

  // Sets the device of the events that follow. One that comes back is stored again, which costs
  // less than looking for each.
  void use_device(std::string_view device) {
    if (!batch_.runs.empty() && same_text(batch_.text(batch_.runs.back().device), device)) {
      if (!opens_upload_) return;
      begin_run(batch_.runs.back().device);
    } else {
      begin_run(append_text(device));
    }
    fields_.reset();
  }

  // These come before a record's other events.
  void use_fields(std::string_view packed) {
    if (fields_ && same_text(batch_.text(*fields_), packed)) return;
    fields_ = intern(packed);
    add({.name = *fields_, .kind = Event::Kind::fields, .role = Event::Role::outside_records});
  }
  void add_original(std::string_view packed);

  [[gnu::always_inline]] void add(Event event) {
    if (batch_.runs.back().events == std::numeric_limits<std::uint16_t>::max()) [[unlikely]] {
      batch_.runs.push_back({.device = batch_.runs.back().device, .continues = true});
    }
    ++batch_.runs.back().events;
    batch_.events.emplace_back() = event;
  }

  void add_invalid(std::string_view message, std::string_view raw, std::string_view device = {});

  // Ties an Idempotency-Key to the upload that began at `start`.
  void add_request_key(std::string_view key, const Mark& start);

  // A device reports its series in much the same order each time, so the name that followed the
  // last one before is tried first.
  TextId intern_name(std::string_view name) {
    TextId& expected = successors_[last_name_ % successors_.size()];
    if (expected >= batch_.text_ends.size() || !same_text(batch_.text(expected), name))
      expected = intern(name);
    return last_name_ = expected;
  }

  [[nodiscard]] Mark mark() const {
    return {
        batch_.events.size(),    batch_.runs.size(),
        batch_.text_ends.size(), batch_.runs.empty() ? std::uint16_t{0} : batch_.runs.back().events,
        opens_upload_,           batch_.unwanted_readings};
  }
  void roll_back(const Mark& mark);

  [[nodiscard]] std::span<Event> events_since(const Mark& mark) {
    return std::span(batch_.events).subspan(mark.events);
  }
  [[nodiscard]] Batch& batch() { return batch_; }
  [[nodiscard]] std::size_t size_bytes() const { return batch_.size_bytes(); }
  [[nodiscard]] bool empty() const { return batch_.events.empty(); }
  // Enough to be handed over without waiting for more.
  [[nodiscard]] bool is_full() const { return size_bytes() >= 96 * KiB; }
  Batch take();

 private:
  void begin_run(TextId device) {
    batch_.runs.push_back({.device = device, .opens_upload = std::exchange(opens_upload_, false)});
  }
  TextId intern(std::string_view text);
  TextId append_text(std::string_view text) { return append_text(text, hash_of(text)); }
  TextId append_text(std::string_view text, std::uint64_t hash);

  Batch batch_;
  // Two texts with one hash merely take turns here: a hit is compared in full.
  boost::unordered_flat_map<std::uint64_t, TextId> interned_;
  std::array<TextId, 256> successors_{};  // Only guesses, so they may be stale.
  TextId last_name_ = 0;
  std::optional<TextId> fields_;  // Those in force in the last run.
  bool opens_upload_ = false;
};

}  // namespace tidemark
